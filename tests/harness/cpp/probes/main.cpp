#include "probe.h"

int main(int, char** argv) {
  for (Experiment* each = Experiment::first(); each; each = each->next)
    if (strcmp(each->name, argv[1]) == 0) return each->run(), 0;
  return 2;
}
