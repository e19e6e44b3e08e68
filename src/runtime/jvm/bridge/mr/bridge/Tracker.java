package mr.bridge;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.ipc.ProtocolSignature;
import org.apache.hadoop.mapreduce.Cluster.JobTrackerStatus;
import org.apache.hadoop.mapreduce.ClusterMetrics;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.QueueAclsInfo;
import org.apache.hadoop.mapreduce.QueueInfo;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskTrackerInfo;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.hadoop.mapreduce.security.token.delegation.DelegationTokenIdentifier;
import org.apache.hadoop.mapreduce.v2.LogParams;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.security.token.Token;

/** What Hadoop's client takes for its cluster. It answers as Hadoop's local runner does. */
public final class Tracker implements ClientProtocol {
    private final Configuration settings;

    /** Gives every client this tracker, whichever framework its settings name. */
    public static final class Provider extends ClientProtocolProvider {
        /** Hadoop's service loader calls this. */
        public Provider() {}

        @Override
        public ClientProtocol create(Configuration settings) {
            if (Launch.MAPS_HINT >= 0) {
                settings.setInt(MRJobConfig.NUM_MAPS, Launch.MAPS_HINT);
            }
            return new Tracker(settings);
        }

        @Override
        public ClientProtocol create(InetSocketAddress address, Configuration settings) {
            return create(settings);
        }

        @Override
        public void close(ClientProtocol tracker) {}
    }

    private Tracker(Configuration settings) {
        this.settings = settings;
    }

    @Override
    public JobStatus getJobStatus(JobID id) throws InterruptedException {
        SubmittedJob job = SubmittedJob.find(id);
        return job == null ? null : job.awaitStatus();
    }

    @Override
    public Counters getJobCounters(JobID id) {
        return SubmittedJob.find(id).counters();
    }

    @Override
    public void killJob(JobID id) throws IOException {
        SubmittedJob.find(id).kill();
    }

    @Override
    public JobStatus[] getAllJobs() {
        List<JobStatus> statuses = SubmittedJob.all().stream().map(SubmittedJob::status).toList();
        return statuses.toArray(new JobStatus[0]);
    }

    @Override
    public String getFilesystemName() throws IOException {
        return FileSystem.getDefaultUri(settings).toString();
    }

    @Override
    public String getSystemDir() {
        return "file:" + Launch.FOLDER + "/system";
    }

    @Override
    public String getStagingAreaDir() {
        return "file:" + Launch.FOLDER + "/staging";
    }

    /** One tracker with one slot for maps and one for reduces. Jobs such as sort go by this. */
    @Override
    public ClusterMetrics getClusterMetrics() {
        return new ClusterMetrics(0, 0, 0, 0, 0, 0, 1, 1, SubmittedJob.all().size(), 1, 0, 0);
    }

    @Override
    public JobTrackerStatus getJobTrackerStatus() {
        return JobTrackerStatus.RUNNING;
    }

    @Override
    public AccessControlList getQueueAdmins(String queue) {
        return new AccessControlList(" ");
    }

    @Override
    public long getProtocolVersion(String protocol, long clientVersion) {
        return ClientProtocol.versionID;
    }

    @Override
    public ProtocolSignature getProtocolSignature(String protocol, long version, int methodsHash)
            throws IOException {
        return ProtocolSignature.getProtocolSignature(this, protocol, version, methodsHash);
    }

    // Our JobSubmitter hands a job to mr by itself, and never calls these two.

    @Override
    public JobID getNewJobID() {
        throw new UnsupportedOperationException("mr numbers a job when it is submitted");
    }

    @Override
    public JobStatus submitJob(JobID id, String folder, Credentials credentials) {
        throw new UnsupportedOperationException("mr stages a job by itself");
    }

    // A single machine has none of the rest.

    @Override
    public void setJobPriority(JobID id, String priority) {}

    @Override
    public boolean killTask(TaskAttemptID attempt, boolean shouldFail) {
        return false;
    }

    @Override
    public long getTaskTrackerExpiryInterval() {
        return 0;
    }

    @Override
    public TaskReport[] getTaskReports(JobID id, TaskType type) {
        return new TaskReport[0];
    }

    @Override
    public TaskCompletionEvent[] getTaskCompletionEvents(JobID id, int first, int count) {
        return TaskCompletionEvent.EMPTY_ARRAY;
    }

    @Override
    public String[] getTaskDiagnostics(TaskAttemptID attempt) {
        return new String[0];
    }

    @Override
    public TaskTrackerInfo[] getActiveTrackers() {
        return new TaskTrackerInfo[0];
    }

    @Override
    public TaskTrackerInfo[] getBlacklistedTrackers() {
        return new TaskTrackerInfo[0];
    }

    @Override
    public String getJobHistoryDir() {
        return null;
    }

    @Override
    public QueueInfo[] getQueues() {
        return new QueueInfo[0];
    }

    @Override
    public QueueInfo getQueue(String name) {
        return null;
    }

    @Override
    public QueueAclsInfo[] getQueueAclsForCurrentUser() {
        return new QueueAclsInfo[0];
    }

    @Override
    public QueueInfo[] getRootQueues() {
        return new QueueInfo[0];
    }

    @Override
    public QueueInfo[] getChildQueues(String name) {
        return new QueueInfo[0];
    }

    @Override
    public Token<DelegationTokenIdentifier> getDelegationToken(Text renewer) {
        return null;
    }

    @Override
    public long renewDelegationToken(Token<DelegationTokenIdentifier> token) {
        return 0;
    }

    @Override
    public void cancelDelegationToken(Token<DelegationTokenIdentifier> token) {}

    @Override
    public LogParams getLogFileParams(JobID id, TaskAttemptID attempt) {
        throw new UnsupportedOperationException("mr job logs prints a task's log");
    }
}
