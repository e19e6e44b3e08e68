package mr.bridge;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.util.GenericOptionsParser;

/** Prints files for {@code mr cat -libjars}, with the user's own classes and codecs. */
final class Printer {
    private static final byte[] SEQUENCE_MAGIC = {'S', 'E', 'Q', 6};

    private Printer() {}

    public static void main(String[] words) throws IOException {
        Configuration settings = new Configuration();
        OutputStream out = new BufferedOutputStream(System.out);
        for (String name : new GenericOptionsParser(settings, words).getRemainingArgs()) {
            Path file = new Path(new File(name).toURI());
            if (isSequenceFile(file, settings)) {
                printRecords(file, settings, out);
            } else {
                printText(file, settings, out);
            }
            out.flush();
        }
    }

    private static boolean isSequenceFile(Path file, Configuration settings) throws IOException {
        try (InputStream bytes = FileSystem.getLocal(settings).open(file)) {
            return Arrays.equals(bytes.readNBytes(SEQUENCE_MAGIC.length), SEQUENCE_MAGIC);
        }
    }

    private static void printRecords(Path file, Configuration settings, OutputStream out)
            throws IOException {
        try (var reader = new SequenceFile.Reader(settings, SequenceFile.Reader.file(file))) {
            Object value = null;
            for (Object key = reader.next((Object) null); key != null; key = reader.next(key)) {
                value = reader.getCurrentValue(value);
                out.write((key + "\t" + value + "\n").getBytes(StandardCharsets.UTF_8));
            }
        }
    }

    private static void printText(Path file, Configuration settings, OutputStream out)
            throws IOException {
        CompressionCodec codec = new CompressionCodecFactory(settings).getCodec(file);
        try (InputStream bytes = FileSystem.getLocal(settings).open(file)) {
            InputStream text = codec == null ? bytes : codec.createInputStream(bytes);
            text.transferTo(out);
        }
    }
}
