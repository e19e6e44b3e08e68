package mr.bridge;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;

/** The file system of {@code file:} paths. Like the rest of mr, it keeps no {@code .crc} files. */
public final class LocalFiles extends LocalFileSystem {
    private static final String SETTING = "fs.file.impl";

    /** Hadoop makes file systems by reflection. */
    public LocalFiles() {
        super(new DiskFiles());
        setVerifyChecksum(false);
        setWriteChecksum(false);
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
