"""The conventions of scikit-learn's estimators, without scikit-learn."""

import inspect
from functools import cache
from typing import Any, TypeVar

import numpy as np

AnyEstimator = TypeVar("AnyEstimator", bound="Estimator")


class NotFittedError(ValueError, AttributeError):
    """Stands in for scikit-learn's, where that is not installed."""


class Estimator:
    """Its parameters are the arguments of `__init__`, kept as attributes."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments that would make this estimator again."""
        return {name: getattr(self, name) for name in sorted(self._defaults())}

    def set_params(self: AnyEstimator, **params: Any) -> AnyEstimator:
        """Changes some of those."""
        for name, value in params.items():
            if name not in self._defaults():
                known = ", ".join(self._defaults())
                raise ValueError(f"Invalid parameter {name!r}; {type(self).__name__} has {known}")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # type: ignore

        return utils.Tags(estimator_type=None, target_tags=utils.TargetTags(required=False))

    @classmethod
    @cache
    def _defaults(cls) -> dict[str, Any]:
        arguments = list(inspect.signature(cls.__init__).parameters.values())[1:]
        named = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
        return {each.name: each.default for each in arguments if each.kind in named}

    def _require(self, attribute: str) -> None:
        if hasattr(self, attribute):
            return
        try:
            from sklearn.exceptions import NotFittedError as failure  # type: ignore
        except ImportError:
            failure = NotFittedError
        raise failure(f"this {type(self).__name__} is not fitted yet: call fit, or set {attribute}")


def as_random_state(seed: Any) -> np.random.RandomState:
    """None is NumPy's global one."""
    if seed is None or seed is np.random:
        seed = getattr(np.random.mtrand, "_rand")
    if isinstance(seed, (int, np.integer)):
        return np.random.RandomState(seed)
    if isinstance(seed, np.random.RandomState):
        return seed
    raise ValueError(f"random_state must be None, an integer or a RandomState, not {seed!r}")
