"""The textbook's recurrences, slowly, for one sequence of likelihoods."""

import numpy as np


def random_chain(random, states):
    return random.dirichlet(np.ones(states)), random.dirichlet(np.ones(states), states)


def forward_backward(start, moves, likelihoods):
    """The log-likelihood, the posteriors and the expected moves."""
    ahead, scales = np.zeros_like(likelihoods), np.zeros(len(likelihoods))
    for t, row in enumerate(likelihoods):
        ahead[t] = (ahead[t - 1] @ moves if t else start) * row
        scales[t] = ahead[t].sum()
        ahead[t] /= scales[t]
    behind = np.ones_like(likelihoods)
    for t in range(len(likelihoods) - 1, 0, -1):
        behind[t - 1] = moves @ (likelihoods[t] * behind[t]) / scales[t]
    uses = moves * (ahead[:-1].T @ (likelihoods * behind / scales[:, None])[1:])
    return np.log(scales).sum(), ahead * behind, uses


def viterbi(start, moves, likelihoods):
    best, choices = np.log(start * likelihoods[0]), []
    for row in likelihoods[1:]:
        ways = best[:, None] + np.log(moves)
        choices.append(ways.argmax(axis=0))
        best = ways.max(axis=0) + np.log(row)
    path = [best.argmax()]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    return best.max(), path[::-1]


def weigh(start, moves, likelihoods, lengths, path):
    """The log-probability of a path through several sequences."""
    return np.log(likelihoods[np.arange(len(path)), path]).sum() + sum(
        np.log(start[own[0]]) + np.log(moves[own[:-1], own[1:]]).sum()
        for own in pieces(path, lengths)
    )


def pieces(array, lengths):
    return [piece for piece in np.split(array, np.cumsum(lengths)[:-1]) if len(piece)]
