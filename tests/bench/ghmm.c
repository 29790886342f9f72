// Times GHMM on a model of order 0, for sparse.py. Standard input has the numbers of states, edges and
// letters; each state's four emissions; each edge; and the letters, as 0 to 3.

#include <ghmm/foba.h>
#include <ghmm/model.h>
#include <ghmm/reestimate.h>
#include <ghmm/sequence.h>
#include <ghmm/viterbi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double next_number(void) {
  double number;
  if (scanf("%lf", &number) != 1) exit(1);
  return number;
}

int main(void) {
  const int states = next_number(), edges = next_number(), length = next_number();
  int* room = malloc(states * sizeof(int));
  for (int i = 0; i < states; ++i) room[i] = 64;
  ghmm_dmodel* model = ghmm_dmodel_calloc(4, states, GHMM_kDiscreteHMM, room, room);
  model->prior = -1;
  for (int i = 0; i < states; ++i) {
    model->s[i].pi = 1.0 / states;
    for (int base = 0; base < 4; ++base) model->s[i].b[base] = next_number();
  }
  for (int k = 0; k < edges; ++k) {
    const int i = next_number(), j = next_number();
    ghmm_dstate *from = &model->s[i], *to = &model->s[j];
    from->out_a[from->out_states] = to->in_a[to->in_states] = next_number();
    from->out_id[from->out_states++] = j;
    to->in_id[to->in_states++] = i;
  }
  ghmm_dseq* data = ghmm_dseq_calloc(1);
  int* letters = data->seq[0] = malloc(length * sizeof(int));
  data->seq_len[0] = length;
  for (int t = 0; t < length; ++t) letters[t] = next_number();

  for (int job = 0; job < 3; ++job) {
    double log_p;
    int path_length;
    const clock_t start = clock();
    if (job == 0) ghmm_dmodel_logp(model, letters, length, &log_p);
    if (job == 1) ghmm_dmodel_viterbi(model, letters, length, &path_length, &log_p);
    if (job == 2) ghmm_dmodel_baum_welch_nstep(model, data, 1, 0);
    printf("%.3g\n", length / 1e6 / (clock() - start) * CLOCKS_PER_SEC);
  }
}
