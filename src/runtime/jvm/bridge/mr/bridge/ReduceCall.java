package mr.bridge;

import java.io.IOException;
import java.util.function.Consumer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;
import org.apache.hadoop.util.ReflectionUtils;

/** Gives the groups of one partition to the user's reducer or combiner. */
final class ReduceCall implements Consumer<Failure.Place> {
    private final TaskAttempt attempt;
    private final JobConf settings;
    private final Tally tally = new Tally();

    ReduceCall(TaskAttempt attempt) {
        this.attempt = attempt;
        settings = attempt.settings;
        attempt.tally = tally;
        attempt.recordFinder = this;
        attempt.place.key = null;
        attempt.place.value = null;
        attempt.place.recordNumber = 0;
    }

    Message reduce(int runs) throws IOException, InterruptedException, ClassNotFoundException {
        attempt.place.role = "reducer";
        Emitter output = Emitter.ofFinalRecords(attempt);
        ShuffleInput input = new ShuffleInput(attempt, runs);
        RawComparator<?> grouping = settings.getOutputValueGroupingComparator();
        if (attempt.isNewApi) {
            Class<?> code = attempt.context.getReducerClass();
            runNewApi(code, input, grouping, MRJobConfig.GROUP_COMPARATOR_CLASS, output);
        } else {
            runOldApi(settings.getReducerClass(), input, grouping, output);
        }
        return tally.done();
    }

    Message combine(int partition, int runs)
            throws IOException, InterruptedException, ClassNotFoundException {
        attempt.place.role = "combiner";
        Emitter output = new Emitter.ToSamePartition(attempt, partition);
        ShuffleInput input = new ShuffleInput(attempt, runs);
        RawComparator<?> grouping = settings.getCombinerKeyGroupingComparator();
        // As in Hadoop, a combiner of the old API wins, whichever API the mapper has.
        if (settings.getCombinerClass() != null) {
            runOldApi(settings.getCombinerClass(), input, grouping, output);
        } else {
            Class<?> code = attempt.context.getCombinerClass();
            runNewApi(code, input, grouping, MRJobConfig.COMBINER_GROUP_COMPARATOR_CLASS, output);
        }
        return tally.done();
    }

    @SuppressWarnings("unchecked")
    private void runNewApi(
            Class<?> code,
            ShuffleInput input,
            RawComparator<?> grouping,
            String groupingSetting,
            Emitter output)
            throws IOException, InterruptedException {
        boolean groupsByBytes = attempt.job.isSortedByMr && settings.get(groupingSetting) == null;
        Class<?> keyClass = settings.getMapOutputKeyClass();
        KeyOrder order = groupsByBytes ? null : new KeyOrder(grouping, keyClass, settings);
        NewApiGroups groups = new NewApiGroups(input, settings, order);
        tally.groups = groups;
        Object instance = ReflectionUtils.newInstance(code, settings);
        attempt.userCode = instance;
        var reducer = (Reducer<Object, Object, Object, Object>) instance;
        var wrapper = new WrappedReducer<Object, Object, Object, Object>();
        var context = wrapper.getReducerContext(new GroupsContext(attempt, groups, output));
        reducer.run(context);
        attempt.recordFinder = null;
        output.close(context);
    }

    @SuppressWarnings("unchecked")
    private void runOldApi(
            Class<?> code, ShuffleInput input, RawComparator<?> grouping, Emitter output)
            throws IOException, InterruptedException {
        OldApiGroups groups = new OldApiGroups(input, settings, grouping);
        tally.groups = groups;
        Object instance = ReflectionUtils.newInstance(code, settings);
        attempt.userCode = instance;
        var reducer = (org.apache.hadoop.mapred.Reducer<Object, Object, Object, Object>) instance;
        var studied = attempt.study == null ? null : new StudiedValues(attempt, groups, groups);
        try (reducer) {
            while (groups.nextGroup()) {
                if (studied == null) {
                    reducer.reduce(groups.key, groups, output, attempt.reporter);
                } else {
                    studied.startGroup();
                    reducer.reduce(studied.key, studied.iterator(), output, attempt.reporter);
                }
            }
            attempt.recordFinder = null;
        }
        output.close(attempt.context);
    }

    /** Tells a failure which key and value the reducer had at hand. */
    @Override
    public void accept(Failure.Place place) {
        if (tally.groups != null) {
            place.key = tally.groups.key;
            place.value = tally.groups.value;
        }
    }
}
