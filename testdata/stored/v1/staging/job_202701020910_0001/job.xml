<?xml version="1.0" encoding="UTF-8" standalone="no"?><configuration>
<property><name>fs.defaultFS</name><value>file:///</value><final>false</final><source>default</source></property>
<property><name>hadoop.tmp.dir</name><value>/tmp/hadoop-${user.name}</value><final>false</final><source>default</source></property>
<property><name>mapred.mapper.new-api</name><value>false</value><final>false</final><source>programmatically</source></property>
<property><name>mapred.queue.default.acl-administer-jobs</name><value> </value><final>false</final><source>programmatically</source></property>
<property><name>mapred.reducer.new-api</name><value>false</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.framework.name</name><value>local</value><final>false</final><source>default</source></property>
<property><name>mapreduce.input.fileinputformat.inputdir</name><value>file:/tmp/example/in</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.input.fileinputformat.numinputfiles</name><value>1</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.job.dir</name><value>file:/tmp/example/home/staging/job_202701020910_0001</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.job.id</name><value>job_202701020910_0001</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.job.maps</name><value>1</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.job.name</name><value>stored</value><final>false</final><source>from command line</source></property>
<property><name>mapreduce.job.queuename</name><value>default</value><final>false</final><source>default</source></property>
<property><name>mapreduce.job.reduces</name><value>1</value><final>false</final><source>default</source></property>
<property><name>mapreduce.job.submithostaddress</name><value>127.0.0.1</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.job.submithostname</name><value>vm</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.job.user.name</name><value>me</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.job.working.dir</name><value>file:/tmp/example</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.output.fileoutputformat.compress</name><value>false</value><final>false</final><source>default</source></property>
<property><name>mapreduce.output.fileoutputformat.compress.codec</name><value>org.apache.hadoop.io.compress.DefaultCodec</value><final>false</final><source>default</source></property>
<property><name>mapreduce.output.fileoutputformat.compress.type</name><value>RECORD</value><final>false</final><source>default</source></property>
<property><name>mapreduce.output.fileoutputformat.outputdir</name><value>file:/tmp/example/out</value><final>false</final><source>programmatically</source></property>
<property><name>mapreduce.task.io.sort.factor</name><value>10</value><final>false</final><source>default</source></property>
<property><name>mapreduce.task.io.sort.mb</name><value>100</value><final>false</final><source>default</source></property>
<property><name>mr.job.invocation</name><value>{"words":["streaming","-D","mapreduce.job.name=stored","-input","in","-output","out","-mapper","sh -c 'echo hello &#62;&#38;2; cat'","-reducer","cat"],"own":8,"shipped":[],"namespace":{"working_folder":"/tmp/example","hdfs_root":null,"bare_is_hdfs":false,"allows_remote":false},"model":{"cluster":false,"maps":null,"block_size":null},"isolate":false,"overwrite":false,"step":0,"overridden":[["mapreduce.job.maps","",""]]}</value><final>false</final><source>programmatically</source></property>
<property><name>stream.map.streamprocessor</name><value>sh -c 'echo hello &#62;&#38;2; cat'</value><final>false</final><source>programmatically</source></property>
<property><name>stream.reduce.streamprocessor</name><value>cat</value><final>false</final><source>programmatically</source></property>
</configuration>
