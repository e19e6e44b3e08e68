package mr.bridge;

import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.util.ReflectionUtils;

/** The job's partitioner, under either API, for the number of reducers in some settings. */
final class Partitioning {
    final int partitions;

    /** One of the two is null. */
    private Partitioner<Object, Object> newPartitioner;
    private org.apache.hadoop.mapred.Partitioner<Object, Object> oldPartitioner;

    @SuppressWarnings("unchecked")
    Partitioning(TaskAttempt attempt, JobConf settings) throws ClassNotFoundException {
        partitions = settings.getNumReduceTasks();
        if (settings.getUseNewMapper()) {
            Class<?> code = attempt.context.getPartitionerClass();
            Object instance = ReflectionUtils.newInstance(code, settings);
            newPartitioner = (Partitioner<Object, Object>) instance;
        } else {
            oldPartitioner = ReflectionUtils.newInstance(settings.getPartitionerClass(), settings);
        }
    }

    /** The result may be out of range. */
    int of(Object key, Object value) {
        if (newPartitioner != null) {
            return newPartitioner.getPartition(key, value, partitions);
        }
        return oldPartitioner.getPartition(key, value, partitions);
    }
}
