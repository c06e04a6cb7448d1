// Ranks a stream from C, prints its events, and takes it through a checkpoint.
//   cc plain_c.c $(pkg-config --cflags --libs pairstream) -lm
#include <math.h>
#include <pairstream/pairstream.h>
#include <stdio.h>
#include <stdlib.h>

static pairstream_error error;

static void check(pairstream_status status) {
  if (status == PAIRSTREAM_OK) return;
  fprintf(stderr, "%s\n", error.message);
  exit(EXIT_FAILURE);
}

static double noise(void) { return rand() / (double)RAND_MAX - 0.5; }

int main(void) {
  const char* columns[] = {"temperature", "vibration"};
  const pairstream_schema schema = {.dimension = 2, .columns = columns, .target = "wear"};
  pairstream_stream* pump = NULL;
  check(pairstream_new_pipeline(&schema, NULL, &pump, &error));

  for (int row = 0; row < 6000; ++row) {
    const double overheating = row < 5000 ? 0 : 8;
    const double readings[] = {60 + overheating + 10 * noise(), 2 + noise()};
    const double wear = exp(readings[1]) + noise();
    pairstream_step step;
    check(pairstream_update(pump, NULL, readings, 2, wear, &step, &error));
    if (step.events) fputs(step.events, stdout);
    pairstream_free(step.events);
  }

  void* bytes = NULL;
  size_t size = 0;
  check(pairstream_save(pump, &bytes, &size, &error));
  pairstream_destroy(pump);
  check(pairstream_load(bytes, size, &pump, &error));
  pairstream_free(bytes);

  const double calm_and_shaking[] = {60, 1.6, 60, 2.4};
  double scores[2];
  double ranks[2];
  check(pairstream_score(pump, NULL, calm_and_shaking, 2, 2, scores, ranks, &error));
  printf("a calm pump ranks %.2f and a shaking one %.2f\n", ranks[0], ranks[1]);
  pairstream_destroy(pump);
  return ranks[0] < ranks[1] ? EXIT_SUCCESS : EXIT_FAILURE;
}
