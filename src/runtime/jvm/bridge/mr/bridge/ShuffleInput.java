package mr.bridge;

import java.io.IOException;

/**
 * The records of one partition, in order.
 *
 * <p>If mr has sorted them, they come as one run. Otherwise the runs are merged here, by the job's
 * comparator, in a tournament tree. Among equal keys the earlier run wins, as in mr's own merge.
 */
final class ShuffleInput {
    private static final int ALL_BLOCKS_BYTES = 16 << 20;
    private static final int MIN_BLOCK_BYTES = 1 << 10;
    private static final int MAX_BLOCK_BYTES = 128 << 10;
    private static final int ENDED = -1;

    /** The cursor that stands on the current record, with its value loaded. */
    RunCursor current;

    private final TaskAttempt attempt;
    private final RunCursor[] cursors;
    /** Null for a single run, which needs no comparing. */
    private final KeyOrder order;
    private final KeyOrder.Key[] keys;
    /**
     * Run r is leaf {@code leaves + r}, node n holds the winner of 2n and 2n + 1, and 1 is the
     * root.
     */
    private final int[] winners;
    private final int leaves;

    ShuffleInput(TaskAttempt attempt, int runs) throws IOException {
        this.attempt = attempt;
        order = runs > 1 ? attempt.sortOrder() : null;
        cursors = new RunCursor[runs];
        keys = new KeyOrder.Key[runs];
        leaves = runs <= 1 ? 1 : Integer.highestOneBit(runs - 1) * 2;
        winners = new int[2 * leaves];
        int share = ALL_BLOCKS_BYTES / Math.max(runs, 1);
        int blockBytes = Math.max(MIN_BLOCK_BYTES, Math.min(MAX_BLOCK_BYTES, share));
        for (int run = 0; run < leaves; run++) {
            winners[leaves + run] = ENDED;
            if (run < runs) {
                cursors[run] = new RunCursor(attempt, run, blockBytes);
                keys[run] = new KeyOrder.Key();
                step(run);
            }
        }
        for (int node = leaves - 1; node >= 1; node--) {
            play(node);
        }
    }

    /** Moves to the next record. False at the end. */
    boolean next() throws IOException {
        attempt.job.checkNotAborted();
        if (current != null) {
            int run = winners[1];
            step(run);
            for (int node = (leaves + run) / 2; node >= 1; node /= 2) {
                play(node);
            }
        }
        current = winners[1] == ENDED ? null : cursors[winners[1]];
        if (current == null) {
            return false;
        }
        current.loadValue();
        return true;
    }

    private void step(int run) throws IOException {
        RunCursor cursor = cursors[run];
        if (!cursor.next()) {
            winners[leaves + run] = ENDED;
            return;
        }
        winners[leaves + run] = run;
        if (order != null) {
            order.load(keys[run], cursor.buffer.bytes, cursor.record.key, cursor.keyLength());
        }
    }

    private void play(int node) {
        int earlier = winners[2 * node];
        int later = winners[2 * node + 1];
        boolean laterWins = later != ENDED
                && (earlier == ENDED || order.compare(keys[later], keys[earlier]) < 0);
        winners[node] = laterWins ? later : earlier;
    }
}
