package mr.bridge;

/** What a frame says. {@code wire.rs} has the same list, in the same order, with the fields. */
enum Tag {
    HELLO,
    SUBMIT,
    STAGED,
    REFUSED,
    ENDED,
    KILL,
    OPEN_JOB,
    COMMIT_JOB,
    ABORT_JOB,
    BEGIN,
    WATCH_READS,
    READ,
    MAY_CUT,
    RANK,
    MISMATCHES,
    COMPARE,
    HASH,
    STATIC_FIELDS,
    LINES,
    MAP,
    COMBINE,
    REDUCE,
    COMMIT_ATTEMPT,
    RECORDS,
    MORE,
    NOTICE,
    LOG,
    STATUS,
    DONE,
    FAILED,
    LOCATE,
    WEIGHTS;

    static final Tag[] ALL = values();
}
