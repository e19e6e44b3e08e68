import java.io.IOException;
import java.util.StringTokenizer;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Counts words. To try it: {@code mr run examples/WordCount.java testdata/text out} */
public final class WordCount {
    private WordCount() {}

    /** Emits each word of a line with a count of 1. */
    static final class SplitWords extends Mapper<LongWritable, Text, Text, LongWritable> {
        @Override
        protected void map(LongWritable offset, Text line, Context context)
                throws IOException, InterruptedException {
            StringTokenizer words = new StringTokenizer(line.toString());
            while (words.hasMoreTokens()) {
                context.write(new Text(words.nextToken()), new LongWritable(1));
            }
        }
    }

    /** Adds up a word's counts. Partial sums can be added again, so it is the combiner too. */
    static final class AddCounts extends Reducer<Text, LongWritable, Text, LongWritable> {
        @Override
        protected void reduce(Text word, Iterable<LongWritable> counts, Context context)
                throws IOException, InterruptedException {
            long total = 0;
            for (LongWritable count : counts) {
                total += count.get();
            }
            context.write(word, new LongWritable(total));
        }
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length != 2) {
            System.err.println("usage: WordCount INPUT OUTPUT");
            System.exit(2);
        }
        Job job = Job.getInstance();
        job.setJobName("word count");
        job.setJarByClass(WordCount.class);
        job.setMapperClass(SplitWords.class);
        job.setCombinerClass(AddCounts.class);
        job.setReducerClass(AddCounts.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(LongWritable.class);
        FileInputFormat.addInputPath(job, new Path(arguments[0]));
        FileOutputFormat.setOutputPath(job, new Path(arguments[1]));
        System.exit(job.waitForCompletion(false) ? 0 : 1);
    }
}
