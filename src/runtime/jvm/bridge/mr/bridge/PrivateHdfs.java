package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import mr.bridge.Locator.Intent;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** The file system of {@code hdfs:} paths. Whatever their host, they lie in mr's private folder. */
public class PrivateHdfs extends DiskFiles {
    private static final URI NO_HOST = URI.create("hdfs:///");

    /** Set under {@code --block-size}, which outranks the block sizes of the files. */
    private static final String ONE_BLOCK_SIZE = "mr.blocksize.given";

    /** One of the inherited ways to create a file. */
    private interface Creation {
        FSDataOutputStream open() throws IOException;
    }

    /** Both are null while Hadoop's constructor runs, which asks for them already. */
    private URI address;
    private Path workingFolder;

    /** The same files, for Hadoop's other interface, {@code FileContext}. */
    public static final class ForFileContext extends DelegateToFileSystem {
        ForFileContext(URI address, Configuration settings) throws IOException, URISyntaxException {
            super(address, new PrivateHdfs(), settings, NO_HOST.getScheme(), false);
        }
    }

    /** Hadoop makes file systems by reflection. */
    public PrivateHdfs() {}

    @Override
    public void initialize(URI name, Configuration settings) throws IOException {
        String authority = name.getRawAuthority();
        address = authority == null ? NO_HOST : URI.create("hdfs://" + authority);
        super.initialize(name, settings);
        workingFolder = getHomeDirectory();
        // Programs take their home folder for granted.
        mkdirs(workingFolder);
    }

    @Override
    public String getScheme() {
        return NO_HOST.getScheme();
    }

    @Override
    public URI getUri() {
        return address == null ? NO_HOST : address;
    }

    /** Hadoop's own version would look the host up. */
    @Override
    public String getCanonicalServiceName() {
        return null;
    }

    @Override
    protected void checkPath(Path path) {
        String scheme = path.toUri().getScheme();
        if (scheme != null && !scheme.equalsIgnoreCase(getScheme())) {
            throw new IllegalArgumentException("Wrong FS: " + path + ", expected: " + getUri());
        }
    }

    @Override
    public Path getHomeDirectory() {
        return new Path(getScheme(), getUri().getAuthority(), "/user/" + Launch.USER);
    }

    @Override
    protected Path getInitialWorkingDirectory() {
        return getHomeDirectory();
    }

    @Override
    public Path getWorkingDirectory() {
        return workingFolder == null ? getHomeDirectory() : workingFolder;
    }

    @Override
    public void setWorkingDirectory(Path folder) {
        workingFolder = makeQualified(folder);
    }

    @Override
    protected File plainFile(Path path) {
        // Java's paths, unlike Hadoop's, drop a ".." that would climb above the root.
        String absolute = makeQualified(path).toUri().getPath();
        String inside = java.nio.file.Path.of(absolute).normalize().toString();
        return new File(Launch.HDFS_ROOT, inside);
    }

    @Override
    public FileStatus getFileLinkStatus(Path path) throws IOException {
        return getFileStatus(path);
    }

    @Override
    public long getDefaultBlockSize(Path path) {
        return getConf().getLongBytes(BlockSizes.SETTING, super.getDefaultBlockSize(path));
    }

    private long storedBlockSize(File content) {
        boolean isOutranked = getConf().getBoolean(ONE_BLOCK_SIZE, false);
        return isOutranked ? BlockSizes.NONE : BlockSizes.of(content);
    }

    @Override
    protected long blockSizeOf(File content) {
        long stored = storedBlockSize(content);
        return stored == BlockSizes.NONE ? super.blockSizeOf(content) : stored;
    }

    @Override
    public BlockLocation[] getFileBlockLocations(FileStatus file, long start, long length)
            throws IOException {
        BlockLocation[] whole = super.getFileBlockLocations(file, start, length);
        if (whole == null || whole.length == 0) {
            return whole;
        }
        long size = storedBlockSize(place(file.getPath(), Intent.EXAMINE));
        if (size == BlockSizes.NONE) {
            return whole;
        }
        List<BlockLocation> blocks = new ArrayList<>();
        long end = start + Math.min(length, file.getLen() - start);
        for (long offset = start - start % size; offset < end; offset += size) {
            BlockLocation block = new BlockLocation(whole[0]);
            block.setOffset(offset);
            block.setLength(Math.min(size, file.getLen() - offset));
            blocks.add(block);
        }
        return blocks.toArray(new BlockLocation[0]);
    }

    @Override
    public FSDataOutputStream create(Path file, boolean overwrite, int buffer, short copies,
            long blockSize, Progressable progress) throws IOException {
        return createWith(file, blockSize,
                () -> super.create(file, overwrite, buffer, copies, blockSize, progress));
    }

    @Override
    public FSDataOutputStream create(Path file, FsPermission mode, boolean overwrite, int buffer,
            short copies, long blockSize, Progressable progress) throws IOException {
        return createWith(file, blockSize,
                () -> super.create(file, mode, overwrite, buffer, copies, blockSize, progress));
    }

    @Override
    public FSDataOutputStream createNonRecursive(Path file, FsPermission mode,
            EnumSet<CreateFlag> flags, int buffer, short copies, long blockSize,
            Progressable progress) throws IOException {
        return createWith(file, blockSize, () ->
                super.createNonRecursive(file, mode, flags, buffer, copies, blockSize, progress));
    }

    /** A file keeps its block size only if somebody has chosen that. */
    private FSDataOutputStream createWith(Path file, long blockSize, Creation creation)
            throws IOException {
        boolean isChosen = blockSize != super.getDefaultBlockSize(file)
                || blockSize == getConf().getLongBytes(BlockSizes.SETTING, BlockSizes.NONE);
        if (isChosen) {
            BlockSizes.check(blockSize, getConf());
        }
        FSDataOutputStream stream = creation.open();
        try {
            BlockSizes.replace(place(file, Intent.EXAMINE), isChosen ? blockSize : BlockSizes.NONE);
        } catch (IOException failure) {
            stream.close();
            throw failure;
        }
        return stream;
    }

    /** As in HDFS, a rename moves into a folder that exists, and never replaces anything. */
    @Override
    public boolean rename(Path from, Path to) throws IOException {
        Path target = isFolder(to) ? new Path(to, from.getName()) : to;
        return !exists(target) && move(from, target);
    }

    /** Hadoop's local class would move the file instead of copying it. */
    @Override
    public void moveFromLocalFile(Path from, Path to) throws IOException {
        copyFromLocalFile(true, from, to);
    }

    @Override
    public Path startLocalOutput(Path output, Path temporary) {
        return temporary;
    }

    @Override
    public void completeLocalOutput(Path output, Path temporary) throws IOException {
        moveFromLocalFile(temporary, output);
    }

    @Override
    public void close() throws IOException {
        FileWatch.close(this, this, super::close);
    }

    @Override
    public String toString() {
        return "mr's private HDFS";
    }
}
