package org.apache.hadoop.hdfs;

import mr.bridge.PrivateHdfs;

/**
 * Stands before Hadoop's HDFS client on the class path. Many drivers name this class in their
 * settings or cast to it, and even they must reach the private HDFS and no host.
 */
public final class DistributedFileSystem extends PrivateHdfs {
    /** Hadoop makes file systems by reflection. */
    public DistributedFileSystem() {}
}
