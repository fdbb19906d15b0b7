/* The names in an output folder that several files must agree on. docs/output.md has them all. */
#ifndef MOBFUZZ_CORPUS_LAYOUT_H
#define MOBFUZZ_CORPUS_LAYOUT_H

#define STATE_FILE     "mobfuzz_state"
#define SETUP_FILE     "mobfuzz_setup"
#define OPERATORS_FILE "operators.csv"
#define FRONT_FILE     "pareto.csv"
#define JOURNAL_FILE   ".journal"

/* Each line has one of the prefixes, and an aim. */
#define AIMS_FILE          "aims.txt"
#define AIM_REACHED_PREFIX "reached "
#define AIM_UNSURE_PREFIX  "unsure "
#define AIM_MISSED_PREFIX  "missed "

/* Where AFL++ puts the results of a run without -M or -S. */
#define AFLPP_INSTANCE "default"

/* In the order of enum finding_kind. Scripts take every folder with "crashes" in its name for true
 * crashes, so the last must not have that word. */
#define FINDING_FOLDERS "crashes", "hangs", "unconfirmed"
#define CRASH_README    "README.txt"

/* What the dying runs showed. It is apart, since scripts take every file of a crashes folder for an
 * input. */
#define REPORTS_FOLDER "reports"
#define REPORT_PREFIX  "report-"

/* With the id of an unconfirmed crash, the folder beside it that holds what came before it. */
#define SEQUENCE_PREFIX "study-"

/* AFL moves the queue here while it resumes, and may be stopped before it has moved it back. */
#define INTERRUPTED_RESUME "_resume"

/* Inside a queue folder. */
#define DETERMINISTIC_MARKERS ".state/deterministic_done"
#define REDUNDANT_MARKERS     ".state/redundant_edges"
#define VARIABLE_MARKERS      ".state/variable_behavior"
#define SAVED_TOKENS          ".state/auto_extras"
#define QUEUE_STATE_FOLDERS   DETERMINISTIC_MARKERS, REDUNDANT_MARKERS, VARIABLE_MARKERS, SAVED_TOKENS

#endif
