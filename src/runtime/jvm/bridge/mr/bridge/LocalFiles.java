package mr.bridge;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFs;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;

/** The file system of {@code file:} paths. Like the rest of mr, it keeps no {@code .crc} files. */
public final class LocalFiles extends LocalFileSystem {
    private static final String SETTING = "fs.file.impl";

    /** The same files, for Hadoop's other interface, {@code FileContext}. */
    public static final class ForFileContext extends ChecksumFs {
        ForFileContext(URI address, Configuration settings) throws IOException, URISyntaxException {
            super(new WithoutChecksums(settings));
        }
    }

    /** What {@link ForFileContext} keeps its files and their checksums in. */
    private static final class WithoutChecksums extends DelegateToFileSystem {
        WithoutChecksums(Configuration settings) throws IOException, URISyntaxException {
            super(URI.create("file:///"), new DiskFiles(), settings, "file", false);
        }

        @Override
        public int getUriDefaultPort() {
            return -1;
        }

        /** The rules for names are HDFS's, and do not hold on a local disk. */
        @Override
        public boolean isValidName(String name) {
            return true;
        }
    }

    /** Hadoop makes file systems by reflection. */
    public LocalFiles() {
        setVerifyChecksum(false);
        setWriteChecksum(false);
    }

    @Override
    public void close() throws IOException {
        FileWatch.close(this, (DiskFiles) getRaw(), super::close);
    }

    /** Many drivers name Hadoop's own class, to avoid a fault of jars that hold libraries. */
    static void insist(Configuration settings) throws IOException {
        if (!LocalFiles.class.getName().equals(settings.get(SETTING))) {
            settings.set(SETTING, LocalFiles.class.getName());
        }
        FileSystem cached = FileSystem.get(URI.create("file:///"), settings);
        if (!(cached instanceof LocalFiles)) {
            // This takes it out of Hadoop's cache. The driver can still use it.
            cached.close();
        }
    }
}
