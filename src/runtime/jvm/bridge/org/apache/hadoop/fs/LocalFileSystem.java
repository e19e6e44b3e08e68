package org.apache.hadoop.fs;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import mr.bridge.DiskFiles;
import mr.bridge.LocalCopies;
import org.apache.hadoop.conf.Configuration;

/**
 * Takes the place of Hadoop's class of this name, and keeps its files in {@link DiskFiles}.
 *
 * <p>Many drivers name this class in {@code fs.file.impl}. With Hadoop's own, their writes would
 * pass a scratch layer by. Nor does this one move a file with a wrong checksum out of its folder.
 */
public class LocalFileSystem extends ChecksumFileSystem {
    static final URI NAME = URI.create("file:///");

    /** Hadoop makes file systems by reflection. */
    public LocalFileSystem() {
        this(new DiskFiles());
    }

    /** Adds checksums to another file system. */
    public LocalFileSystem(FileSystem raw) {
        super(raw);
    }

    @Override
    public void initialize(URI address, Configuration settings) throws IOException {
        FileSystem raw = getRaw();
        if (raw.getConf() == null) {
            raw.initialize(address, settings);
        }
        if (!raw.getUri().getScheme().equals(address.getScheme())) {
            swapScheme = address.getScheme();
        }
        setVerifyChecksum(settings.getBoolean("fs.file.checksum.verify", true));
    }

    @Override
    public String getScheme() {
        return NAME.getScheme();
    }

    /** The same files without checksums. */
    public FileSystem getRaw() {
        return getRawFileSystem();
    }

    /** Where a path lies now. */
    public File pathToFile(Path path) {
        return ((RawLocalFileSystem) getRaw()).pathToFile(path);
    }

    @Override
    public void copyFromLocalFile(boolean isMove, Path from, Path to) throws IOException {
        FileUtil.copy(this, from, this, to, isMove, getConf());
    }

    @Override
    public void copyToLocalFile(boolean isMove, Path from, Path to) throws IOException {
        copyToLocalFile(isMove, from, to, false);
    }

    @Override
    public void copyToLocalFile(boolean isMove, Path from, Path to, boolean isRaw)
            throws IOException {
        LocalCopies.fetch(this, from, isRaw ? getRaw() : this, to, isMove);
    }
}
