package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileAlreadyExistsException;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ReflectionUtils;

/** Tells mr of a job that the driver submits. {@code submission.rs} reads the message. */
public final class Submission {
    private Submission() {}

    /** Checks the output and computes the splits with the job's own classes, as Hadoop does. */
    public static JobStatus submit(Job job)
            throws IOException, InterruptedException, ClassNotFoundException {
        JobConf settings = (JobConf) job.getConfiguration();
        LocalFiles.insist(settings);
        Path output = FileOutputFormat.getOutputPath(settings);
        File outputFolder = output == null ? null : DiskFiles.fileOf(output, settings);
        boolean writesFiles = OutputKind.writesFiles(settings);
        boolean isOutputNew = false;
        // Even the check of another output may connect to it, or create a table.
        if (writesFiles || !Launch.FILES_ONLY) {
            isOutputNew = checkOutput(job, settings, outputFolder);
        }

        settings.set(MRJobConfig.USER_NAME, Launch.USER);
        settings.getWorkingDirectory();
        List<Shipping.Item> shipped = Shipping.gather(settings);
        List<Splits.Described> splits = Splits.compute(job, settings);
        settings.setInt(MRJobConfig.NUM_MAPS, splits.size());

        JobConf snapshot = new JobConf(settings);
        SubmittedJob submitted = new SubmittedJob(snapshot, job.getCredentials());
        Message message = new Message(Tag.SUBMIT).number(submitted.token);
        message.text(outputFolder == null ? "" : outputFolder.getPath()).flag(isOutputNew);
        message.flag(writesFiles);
        message.text(KeyOrder.keyClassName(settings));
        message.flag(KeyOrder.isStandard(settings));
        describeSettings(snapshot, message);
        message.texts(WatchedSettings.missedBy(settings));
        Shipping.describe(shipped, message);
        Splits.describe(splits, message);
        return submitted.start(message);
    }

    /** Returns whether the job's output is a folder that mr is to make, or to replace. */
    private static boolean checkOutput(Job job, JobConf settings, File folder)
            throws IOException, InterruptedException, ClassNotFoundException {
        try {
            checkOutputSpecs(job, settings);
            return folder != null && !Locator.find(folder, Locator.Intent.EXAMINE).exists();
        } catch (FileAlreadyExistsException inTheWay) {
            // Under a check, mr decides whether the folder is only left from an earlier run.
            boolean mayBeReplaced = Launch.OVERWRITE || Launch.FILES_ONLY;
            if (!mayBeReplaced || folder == null) {
                throw inTheWay;
            }
        }
        Redirects.add(folder, new File(Launch.FOLDER, "absent"));
        try {
            checkOutputSpecs(job, settings);
            return true;
        } finally {
            Redirects.remove(folder);
        }
    }

    private static void checkOutputSpecs(Job job, JobConf settings)
            throws IOException, InterruptedException, ClassNotFoundException {
        if (OutputKind.usesNewApi(settings)) {
            ReflectionUtils.newInstance(job.getOutputFormatClass(), settings).checkOutputSpecs(job);
        } else {
            var files = org.apache.hadoop.fs.FileSystem.get(settings);
            settings.getOutputFormat().checkOutputSpecs(files, settings);
        }
    }

    /** Sends the settings that are not defaults, each with its origin. */
    private static void describeSettings(JobConf settings, Message message) {
        List<String> fields = new ArrayList<>();
        for (Map.Entry<String, String> setting : settings) {
            String[] origins = settings.getPropertySources(setting.getKey());
            boolean hasOrigin = origins != null && origins.length > 0;
            String origin = hasOrigin ? origins[0] : "programmatically";
            if (setting.getValue().isEmpty()) {
                // An empty value does not survive job.xml, so Hadoop's tasks never see one.
                settings.unset(setting.getKey());
            } else if (!origin.endsWith("-default.xml")) {
                fields.add(setting.getKey());
                fields.add(setting.getValue());
                fields.add(origin);
            }
        }
        message.texts(fields);
    }
}
