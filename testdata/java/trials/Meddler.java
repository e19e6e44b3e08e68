import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.EnumSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Changes files in every way that Hadoop offers, runs two jobs, and prints what it then sees. */
public class Meddler {
    /** Labels each line with its file and the text of a cached file. */
    public static class Label extends Mapper<LongWritable, Text, Text, Text> {
        @Override
        protected void map(LongWritable offset, Text line, Context context)
                throws IOException, InterruptedException {
            Path file = ((FileSplit) context.getInputSplit()).getPath();
            String label = Files.readString(java.nio.file.Path.of("label"));
            String name = file.getParent().getName() + "/" + file.getName();
            context.write(new Text(label + " " + name + " " + line), new Text());
        }
    }

    public static void main(String[] words) throws Exception {
        Configuration settings = new Configuration();
        settings.set("fs.file.impl", LocalFileSystem.class.getName());
        FileSystem local = FileSystem.getLocal(settings);
        FileSystem raw = FileSystem.getLocal(settings).getRaw();
        FileSystem hdfs = FileSystem.get(URI.create("hdfs:///"), settings);

        local.delete(new Path("old"), true);
        write(raw.append(new Path("in/1")), "more\n");
        raw.truncate(new Path("in/2"), 4);
        raw.setPermission(new Path("in"), new FsPermission("750"));
        raw.setTimes(new Path("Trial.java"), 1000, 1000);
        local.rename(new Path("in"), new Path("moved"));
        write(raw.create(new Path("label")), "L");
        hdfs.moveFromLocalFile(new Path("keep"), new Path("kept"));
        hdfs.copyToLocalFile(new Path("kept"), new Path("moved/3"));
        FileContext context = FileContext.getLocalFSFileContext(settings);
        write(context.create(new Path("moved/4"), EnumSet.of(CreateFlag.CREATE)), "context\n");
        context.rename(new Path("moved/4"), new Path("moved/5"));

        run(settings, "moved", "old");
        run(settings, "old", "hdfs:///out");
        for (FileStatus entry : local.listStatus(new Path("."))) {
            System.out.println(entry.getPath().getName());
        }
        System.out.println(local.getFileStatus(new Path("moved")).getPermission());
        System.out.println(local.getFileStatus(new Path("Trial.java")).getModificationTime());
        hdfs.open(new Path("/out/part-r-00000")).transferTo(System.out);
    }

    private static void write(java.io.OutputStream out, String text) throws IOException {
        out.write(text.getBytes(StandardCharsets.UTF_8));
        out.close();
    }

    private static void run(Configuration settings, String input, String output) throws Exception {
        Job job = Job.getInstance(settings);
        job.setJarByClass(Meddler.class);
        job.setMapperClass(Label.class);
        job.setOutputKeyClass(Text.class);
        job.addCacheFile(new URI("label#label"));
        FileInputFormat.addInputPath(job, new Path(input));
        FileOutputFormat.setOutputPath(job, new Path(output));
        if (!job.waitForCompletion(false)) {
            System.exit(1);
        }
    }
}
