package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import org.apache.hadoop.HadoopIllegalArgumentException;
import org.apache.hadoop.conf.Configuration;

/** The block size that a file of the private HDFS has, as {@code block_size.rs} keeps it. */
final class BlockSizes {
    static final String SETTING = "dfs.blocksize";
    /** Stands for a file without a block size of its own. */
    static final long NONE = 0;

    /** Java puts "user." before it. */
    private static final String ATTRIBUTE = "mr.blocksize";
    private static final int MAX_DIGITS = 20;
    private static final long DEFAULT = 128 << 20;
    private static final String MIN_SETTING = "dfs.namenode.fs-limits.min-block-size";
    private static final long MIN_SIZE = 1 << 20;
    private static final String UNIT_SETTING = "dfs.bytes-per-checksum";
    private static final long UNIT = 512;

    private BlockSizes() {}

    static long of(File file) {
        ByteBuffer digits = ByteBuffer.allocate(MAX_DIGITS);
        try {
            attributesOf(file).read(ATTRIBUTE, digits);
            String text = StandardCharsets.US_ASCII.decode(digits.flip()).toString();
            return Math.max(NONE, Long.parseLong(text));
        } catch (IOException | NumberFormatException absent) {
            return NONE;
        }
    }

    /** Gives a file this block size, or with {@link #NONE} takes its own away. */
    static void replace(File file, long size) throws IOException {
        if (of(file) == size) {
            return;
        }
        if (size == NONE) {
            attributesOf(file).delete(ATTRIBUTE);
            return;
        }
        try {
            ByteBuffer digits = StandardCharsets.US_ASCII.encode(Long.toString(size));
            attributesOf(file).write(ATTRIBUTE, digits);
        } catch (IOException failure) {
            if (size != DEFAULT) {
                throw new IOException("cannot keep a block size; MR_HOME must lie on a disk with "
                        + "extended attributes", failure);
            }
        }
    }

    /** Refuses what HDFS would. */
    static void check(long size, Configuration settings) throws IOException {
        long min = Math.max(1, settings.getLongBytes(MIN_SETTING, MIN_SIZE));
        if (size < min) {
            throw new IOException("Specified block size is less than configured minimum value ("
                    + MIN_SETTING + "): " + size + " < " + min
                    + "; to allow it, lower that setting in etc/hadoop/hdfs-site.xml");
        }
        long unit = settings.getLongBytes(UNIT_SETTING, UNIT);
        if (unit <= 0 || size % unit != 0) {
            throw new HadoopIllegalArgumentException("Invalid values: " + UNIT_SETTING + " (="
                    + unit + ") must divide block size (=" + size + ").");
        }
    }

    private static UserDefinedFileAttributeView attributesOf(File file) throws IOException {
        var view = Files.getFileAttributeView(file.toPath(), UserDefinedFileAttributeView.class);
        if (view == null) {
            throw new IOException("this Java cannot use extended attributes");
        }
        return view;
    }
}
