package mr.bridge;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.NavigableSet;
import java.util.TreeSet;
import mr.bridge.Locator.Intent;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;

/**
 * Lets {@code java.io} open what {@code copyToLocalFile} has put into a scratch layer.
 *
 * <p>The real disk gets a <em>loan</em>: a second copy, which goes when the JVM ends. A loan never
 * replaces a file of the user's.
 */
public final class LocalCopies {
    /** The loans in the order of their making, each ended by a zero. {@code loans.rs} reads it. */
    private static final Path LIST = Path.of(Launch.FOLDER, "loans");
    private static final NavigableSet<Path> LOANS = new TreeSet<>();

    private LocalCopies() {}

    /** Does the work of {@code copyToLocalFile}. */
    public static void fetch(FileSystem source, org.apache.hadoop.fs.Path from, FileSystem local,
            org.apache.hadoop.fs.Path to, boolean isMove) throws IOException {
        RelativePaths.keepLocal(to);
        RelativePaths.keepLocal(new org.apache.hadoop.fs.Path(to, from.getName()));
        if (Locator.current() == null) {
            FileUtil.copy(source, from, local, to, isMove, source.getConf());
            return;
        }
        File target = DiskFiles.fileOf(local.makeQualified(to), source.getConf());
        boolean isTask = TaskAttempt.CURRENT.get() != null;
        if (isTask && isLoanOfFolder(target) && source.getFileStatus(from).isDirectory()) {
            // On a cluster this task would not find the copy that another has made.
            LayerEntries.delete(target, true);
        }
        if (Locator.find(target, Intent.EXAMINE).isDirectory()) {
            target = new File(target, from.getName());
        }
        FileUtil.copy(source, from, local, to, isMove, source.getConf());
        if (Redirects.apply(target) == target) {
            lend(target);
        }
    }

    private static synchronized boolean isLoanOfFolder(File file) throws IOException {
        return file.isDirectory() && LOANS.contains(file.getCanonicalFile().toPath());
    }

    private static synchronized void lend(File file) throws IOException {
        File content = Locator.find(file, Intent.LIST);
        Path real = file.getCanonicalFile().toPath();
        String[] names = content.list();
        if (names != null) {
            if (lendFolder(real)) {
                for (String name : names) {
                    lend(new File(file, name));
                }
            }
        } else if (content.isFile() && isFree(real) && lendFolder(real.getParent())) {
            // Another task may be reading an earlier loan, so that is replaced in one step.
            Path draft = real.resolveSibling(".mr-loan-" + ProcessHandle.current().pid());
            record(draft);
            record(real);
            Files.copy(content.toPath(), draft);
            Files.move(draft, real, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** Returns false if a file of the user's is in the way. */
    private static boolean lendFolder(Path folder) throws IOException {
        if (!Files.exists(folder, NOFOLLOW_LINKS) && lendFolder(folder.getParent())) {
            record(folder);
            Files.createDirectories(folder);
        }
        return Files.isDirectory(folder);
    }

    /** An empty file that is younger than this JVM has come from {@code createTempFile}. */
    private static boolean isFree(Path file) throws IOException {
        if (!Files.exists(file, NOFOLLOW_LINKS)) {
            return true;
        }
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            return false;
        }
        FileTime start = Files.getLastModifiedTime(Path.of(Launch.FOLDER, UserLoader.SITE_FILE));
        boolean isNew = Files.getLastModifiedTime(file).compareTo(start) > 0;
        return LOANS.contains(file) || isNew && Files.size(file) == 0;
    }

    private static void record(Path loan) throws IOException {
        if (LOANS.add(loan)) {
            Files.writeString(
                    LIST, loan + "\0", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
    }

    /** For when mr has gone without doing so. A folder stays if the program has added to it. */
    static synchronized void takeBack() {
        for (Path loan : LOANS.descendingSet()) {
            loan.toFile().delete();
        }
    }
}
