/* How a job and the program end. */
#ifndef SRC_CLI_CONSOLE_OUTCOME_H
#define SRC_CLI_CONSOLE_OUTCOME_H

/* From best to worst. */
typedef enum Outcome {
    OUTCOME_DONE,
    OUTCOME_SKIPPED,
    OUTCOME_DAMAGED,
    OUTCOME_FAILED,
    OUTCOME_COUNT,
} Outcome;

typedef enum ExitStatus {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_DAMAGED = 3,
} ExitStatus;

static inline const char *outcome_name(Outcome outcome)
{
    static const char *const names[OUTCOME_COUNT] = {"done", "skipped", "damaged", "failed"};
    return names[outcome];
}

static inline ExitStatus outcome_status(Outcome outcome)
{
    return outcome == OUTCOME_FAILED    ? STATUS_FAILED
           : outcome == OUTCOME_DAMAGED ? STATUS_DAMAGED
                                        : STATUS_DONE;
}

#endif
