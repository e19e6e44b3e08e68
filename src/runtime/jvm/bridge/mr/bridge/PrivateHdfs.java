package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** The file system of {@code hdfs:} paths. Whatever their host, they lie in mr's private folder. */
public class PrivateHdfs extends DiskFiles {
    private static final URI NO_HOST = URI.create("hdfs:///");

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
