package org.apache.hadoop.mapreduce;

import java.io.IOException;
import mr.bridge.Submission;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/**
 * Stands before Hadoop's class of this name on the class path, since {@code Job.submit} offers no
 * other way in. Hadoop's would stage the job, which mr does by itself for jobs of every kind.
 */
class JobSubmitter {
    JobSubmitter(FileSystem files, ClientProtocol tracker) throws IOException {}

    JobStatus submitJobInternal(Job job, Cluster cluster)
            throws ClassNotFoundException, InterruptedException, IOException {
        JobStatus status = Submission.submit(job);
        job.setJobID(status.getJobID());
        return status;
    }
}
