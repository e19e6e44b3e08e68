//! What is known of classes that the scan does not read. Each list is words between spaces.

use super::class_file::Member;

const IMMUTABLE_CLASSES: &str = "java.lang.String java.lang.Boolean java.lang.Byte \
    java.lang.Character java.lang.Short java.lang.Integer java.lang.Long java.lang.Float \
    java.lang.Double java.lang.Class java.lang.Enum \
    java.math.BigDecimal java.math.BigInteger java.math.MathContext java.math.RoundingMode \
    java.io.File java.net.URI java.nio.charset.Charset java.nio.file.Path java.util.Locale \
    java.util.UUID java.util.regex.Pattern java.util.concurrent.TimeUnit \
    java.util.logging.Logger org.slf4j.Logger org.apache.commons.logging.Log \
    org.apache.log4j.Logger org.apache.logging.log4j.Logger org.apache.hadoop.fs.Path \
    org.apache.hadoop.io.NullWritable org.apache.avro.Schema com.google.gson.Gson \
    com.google.common.base.Splitter com.google.common.base.Joiner";
const IMMUTABLE_FAMILIES: &str = "java.time. org.joda.time.format.";

const LIBRARIES: &str = "java. javax. jdk. sun. com.sun. org.apache. com.google. com.fasterxml. \
    scala. kotlin. clojure. groovy. org.slf4j. org.json. org.joda. org.codehaus. org.xerial. \
    org.jsoup. org.yaml. io.netty. ch.qos. com.opencsv. au.com.bytecode. it.unimi. \
    com.amazonaws. com.esotericsoftware. edu.stanford.nlp. shaded.parquet. org.h2. org.hsqldb. \
    com.mysql. org.mariadb. org.postgresql. org.sqlite. oracle.jdbc. com.microsoft.sqlserver.";
const FRAMEWORKS: &str = "org.apache.hadoop.mapred org.apache.hadoop.io. org.apache.hadoop.hbase. \
    org.apache.avro. org.apache.parquet. org.apache.orc.";

/// The families whose methods do what their names say.
const PLAIN_FAMILIES: &str = "java.util. java.lang. org.apache.hadoop.io. org.apache.hadoop.conf. \
    com.google.common.collect. [";
const READERS: &str = "get getOrDefault contains containsKey containsValue containsAll size \
    isEmpty length getLength indexOf lastIndexOf charAt equals hashCode toString compareTo \
    iterator hasNext next keySet values entrySet getKey getValue first last firstKey lastKey \
    getBytes copyBytes clone write getClass getProperty getInt getLong getBoolean stream \
    anyMatch noneMatch allMatch count subList";
const ARGUMENT_READERS: &str = "equals compareTo contains containsKey containsAll get addAll \
    putAll append valueOf toString hashCode set binarySearch copyOf copyOfRange join compareBytes";
const OUTPUTS: &str = "write collect print println debug info warn error";
const OVERWRITERS: &str = "set clear reset readFields setLength setSeed setTime";
const UPDATERS: &str = "add put push offer remove poll pop merge compute append increment \
    decrement getAnd nextInt nextLong nextDouble nextFloat nextBoolean nextGaussian";

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn has_prefix(list: &str, word: &str) -> bool {
    list.split(' ').any(|prefix| word.starts_with(prefix))
}

pub fn is_immutable(class: &str) -> bool {
    is_listed(IMMUTABLE_CLASSES, class) || has_prefix(IMMUTABLE_FAMILIES, class)
}

/// Libraries look after their own static fields.
pub fn is_library(class: &str) -> bool {
    has_prefix(LIBRARIES, class)
}

/// These libraries have mappers and formats, which are not the user's even if a job names them.
pub fn is_framework(class: &str) -> bool {
    has_prefix(FRAMEWORKS, class)
}

/// Whether a compiler or a coverage tool made this field for itself.
pub fn is_generated(field: &str) -> bool {
    has_prefix(
        "$SwitchMap $SWITCH_TABLE $VALUES ENUM$VALUES $assertionsDisabled $jacoco",
        field,
    )
}

/// Whether a library's method leaves its receiver as it is.
pub fn reads_receiver(method: &Member) -> bool {
    if &*method.name == "compare" {
        // `WritableComparator` itself reads the keys into buffers.
        return &*method.class == "java.util.Comparator"
            || (method.class.starts_with("org.apache.hadoop.io.")
                && method.class.ends_with("$Comparator"));
    }
    has_prefix(PLAIN_FAMILIES, &method.class) && is_listed(READERS, &method.name)
}

/// Whether the field's own object is a position, which reading moves on.
pub fn is_cursor(field: &Member) -> bool {
    is_listed(
        "Ljava/util/Iterator; Ljava/util/ListIterator; Ljava/util/Scanner;",
        &field.descriptor,
    )
}

/// Whether a library's method neither changes nor keeps its arguments.
pub fn reads_arguments(method: &Member) -> bool {
    let name = &*method.name;
    if name == "<init>" {
        return is_listed("java.lang.String org.apache.hadoop.io.Text", &method.class);
    }
    // Unlike a Writable, a list keeps what `set` gives it.
    if name == "set" && method.class.starts_with("java.") {
        return false;
    }
    is_listed(OUTPUTS, name)
        || (has_prefix(PLAIN_FAMILIES, &method.class) && is_listed(ARGUMENT_READERS, name))
}

/// Whether a library's method gives a view through which its argument is reached.
pub fn wraps_argument(method: &Member) -> bool {
    &*method.class == "java.util.Arrays" && is_listed("asList stream", &method.name)
}

/// Whether the method discards all that its receiver held.
pub fn overwrites_receiver(method: &Member) -> bool {
    let has_elements = has_prefix("java.util. org.apache.hadoop.conf.", &method.class);
    let sets_one_element = has_elements && &*method.name == "set";
    is_listed(OVERWRITERS, &method.name) && !sets_one_element
}

/// Whether the method builds on what its receiver held.
pub fn updates_receiver(method: &Member) -> bool {
    has_prefix(UPDATERS, &method.name)
}

/// Whether Hadoop's method runs a job, or a program that does.
pub fn runs_job(method: &Member) -> bool {
    method.class.starts_with("org.apache.hadoop.")
        && is_listed(
            "waitForCompletion submit runJob submitJob run allFinished",
            &method.name,
        )
}
