//! `hadoop fs` on the private HDFS and on local files.
