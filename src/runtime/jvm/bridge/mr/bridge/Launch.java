package mr.bridge;

/** What mr tells this JVM through system properties. {@code jvm.rs} sets them. */
final class Launch {
    /** A private folder of this JVM's. */
    static final String FOLDER = System.getProperty("mr.folder");
    /** Where mr listens for jobs. */
    static final String MR_SOCKET = FOLDER + "/mr";
    /** Where this JVM listens for tasks. */
    static final String TASK_SOCKET = FOLDER + "/tasks";
    /** The user's jars and folders of classes. */
    static final String CLASS_PATH = System.getProperty("mr.classpath");
    /** The folder that stands in for HDFS. */
    static final String HDFS_ROOT = System.getProperty("mr.hdfs");
    /** Whether writes go to a scratch layer, and where mr then says where each path lies. */
    static final boolean IS_LAYERED = Boolean.getBoolean("mr.layered");
    static final String LAYER_SOCKET = FOLDER + "/layer";
    /** The user's name, as in HDFS's home folder. */
    static final String USER = System.getProperty("mr.user");
    /** The maps hint, or -1 to leave the job's own. */
    static final int MAPS_HINT = Integer.getInteger("mr.maps");
    /** Whether an earlier job's output may be replaced. */
    static final boolean OVERWRITE = Boolean.getBoolean("mr.overwrite");
    /** Whether an output format that does not write files must be left alone. */
    static final boolean FILES_ONLY = Boolean.getBoolean("mr.filesonly");

    private Launch() {}
}
