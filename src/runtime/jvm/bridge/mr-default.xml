<?xml version="1.0"?>
<!-- What mr changes in Hadoop's defaults for every Java program. -->
<configuration>
  <property><name>fs.file.impl</name><value>mr.bridge.LocalFiles</value></property>
  <property><name>fs.hdfs.impl</name><value>org.apache.hadoop.hdfs.DistributedFileSystem</value></property>
  <property><name>fs.AbstractFileSystem.file.impl</name><value>mr.bridge.LocalFiles$ForFileContext</value></property>
  <property><name>fs.AbstractFileSystem.hdfs.impl</name><value>mr.bridge.PrivateHdfs$ForFileContext</value></property>
  <property><name>fs.har.impl</name><value>org.apache.hadoop.fs.HarFileSystem</value></property>
  <property><name>io.file.buffer.size</name><value>65536</value></property>
  <!-- The client would sleep for seconds between two questions about a job. -->
  <property><name>mapreduce.client.completion.pollinterval</name><value>1</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>1</value></property>
</configuration>
