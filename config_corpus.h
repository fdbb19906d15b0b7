/* Tunables of the corpus and of feedback. */
#ifndef MOBFUZZ_CONFIG_CORPUS_H
#define MOBFUZZ_CONFIG_CORPUS_H

/* Input files */

/* Skipped files named one by one, for each reason. More would scroll the rest of start-up away. */
#define SKIPPED_FILE_WARNINGS 5u

#endif
