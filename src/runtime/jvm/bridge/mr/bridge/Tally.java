package mr.bridge;

import org.apache.hadoop.mapreduce.TaskCounter;

/** How many records one call of a mapper, combiner or reducer has taken and given. */
final class Tally {
    long recordsIn;
    long recordsOut;
    /** The groups that are being read, or null for a mapper. They count by themselves. */
    Groups groups;
    /** The shuffle that is being written to, or null for a part. It counts by itself. */
    ShuffleOutput shuffled;

    private long groupsIn() {
        return groups == null ? 0 : groups.groupCount;
    }

    private long in() {
        return groups == null ? recordsIn : groups.recordCount;
    }

    private long out() {
        return shuffled == null ? recordsOut : shuffled.records;
    }

    private long bytesOut() {
        return shuffled == null ? 0 : shuffled.bytes;
    }

    /** One of Hadoop's own counters, as far as this task has come. */
    long valueOf(TaskCounter counter) {
        boolean isMapper = groups == null;
        return switch (counter) {
            case MAP_INPUT_RECORDS -> isMapper ? in() : 0;
            case MAP_OUTPUT_RECORDS -> isMapper ? out() : 0;
            case MAP_OUTPUT_BYTES -> isMapper ? bytesOut() : 0;
            case REDUCE_INPUT_GROUPS -> groupsIn();
            case REDUCE_INPUT_RECORDS -> isMapper ? 0 : in();
            case REDUCE_OUTPUT_RECORDS -> isMapper ? 0 : out();
            default -> 0;
        };
    }

    Message done() {
        Message message = new Message(Tag.DONE);
        return message.number(groupsIn()).number(in()).number(out()).number(bytesOut());
    }
}
