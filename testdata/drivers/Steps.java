import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.FilterOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Submits one job for each argument, ignores how it ends, and reads the last output that it has. */
public final class Steps {
    private Steps() {}

    /** Fails on every record. */
    public static final class Crash extends Mapper<LongWritable, Text, Text, IntWritable> {
        /** Hadoop calls this. */
        public Crash() {}

        @Override
        protected void map(LongWritable offset, Text line, Context context) {
            throw new IllegalStateException("no good");
        }
    }

    /** Writes text files through a filter. */
    public static final class Filtered extends FilterOutputFormat<Text, IntWritable> {
        /** Hadoop calls this. */
        public Filtered() {
            super(new TextOutputFormat<>());
        }
    }

    /** Stands for a database, which a check must never reach. */
    public static final class Database extends OutputFormat<Text, IntWritable> {
        /** Hadoop calls this. */
        public Database() throws IOException {
            new java.io.File(System.getenv("DATABASE")).createNewFile();
        }

        @Override
        public RecordWriter<Text, IntWritable> getRecordWriter(TaskAttemptContext context) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void checkOutputSpecs(JobContext context) {}

        @Override
        public OutputCommitter getOutputCommitter(TaskAttemptContext context) {
            throw new UnsupportedOperationException();
        }
    }

    public static void main(String[] steps) throws Exception {
        Path input = new Path("words.txt");
        for (int round = 0; round < steps.length; round++) {
            Job job = Job.getInstance();
            job.setJobName(steps[round] + " " + round);
            job.getConfiguration().setInt("round", round);
            job.setJarByClass(Steps.class);
            job.setMapperClass(TokenCounterMapper.class);
            job.setReducerClass(IntSumReducer.class);
            job.setOutputKeyClass(Text.class);
            job.setOutputValueClass(IntWritable.class);
            switch (steps[round]) {
                case "count" -> job.setOutputFormatClass(Filtered.class);
                case "crash" -> job.setMapperClass(Crash.class);
                case "database" -> job.setOutputFormatClass(Database.class);
                default -> throw new IllegalArgumentException("no step " + steps[round]);
            }
            Path output = new Path("round" + round);
            FileInputFormat.addInputPath(job, input);
            FileOutputFormat.setOutputPath(job, output);
            if (job.waitForCompletion(false)) {
                input = output;
            }
            System.out.println("round " + round + " is over");
        }
    }
}
