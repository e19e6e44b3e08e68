package mr.bridge;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * Runs two small jobs, once, when the bridge is built. The classes that they load go into an
 * archive, from which every later JVM starts sooner.
 */
final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] words)
            throws IOException, InterruptedException, ClassNotFoundException {
        Configuration settings = new Configuration();
        Path folder = new Path(new GenericOptionsParser(settings, words).getRemainingArgs()[0]);
        Path input = new Path(folder, "in");
        try (var file = FileSystem.get(settings).create(new Path(input, "text"))) {
            file.writeBytes("to be or not to be\n");
        }

        Job counting = Job.getInstance(settings, "rehearsal");
        counting.setJarByClass(Rehearsal.class);
        counting.setMapperClass(TokenCounterMapper.class);
        counting.setCombinerClass(IntSumReducer.class);
        counting.setReducerClass(IntSumReducer.class);
        counting.setNumReduceTasks(2);
        counting.setOutputKeyClass(Text.class);
        counting.setOutputValueClass(IntWritable.class);
        FileInputFormat.addInputPath(counting, input);
        FileOutputFormat.setOutputPath(counting, new Path(folder, "counts"));
        counting.waitForCompletion(true);

        JobConf copying = new JobConf(settings);
        org.apache.hadoop.mapred.FileInputFormat.addInputPath(copying, input);
        org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(copying, new Path(folder, "copy"));
        JobClient.runJob(copying);
    }
}
