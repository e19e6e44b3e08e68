package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapreduce.util.ConfigUtil;

/**
 * Starts the bridge between mr and Hadoop's classes.
 *
 * <p>The arguments are the user's main class and its words. Without any, this JVM only runs tasks.
 */
public final class Main {
    private static final long LOOK_NANOS = 20_000_000;

    private Main() {}

    public static void main(String[] words) throws IOException, InterruptedException {
        Thread.currentThread().setContextClassLoader(UserLoader.INSTANCE);
        TaskStderr.install();
        TaskServer.start();
        Connection lifeline = Connection.toMr();
        lifeline.send(new Message(Tag.HELLO));
        Thread watcher = new Thread(() -> watch(lifeline), "mr-lifeline");
        watcher.setDaemon(true);
        watcher.start();
        // The driver may notice mr's end, and exit, before the watcher looks again.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> haltIfClosed(lifeline)));

        // Later files win, so ours are added after all of Hadoop's own.
        ConfigUtil.loadResources();
        Configuration.addDefaultResource("mr-default.xml");
        Configuration.addDefaultResource(UserLoader.SITE_FILE);
        if (words.length == 0) {
            watcher.join();
        }
        if (Launch.FILES_ONLY) {
            WatchedSettings.start();
        }
        try {
            runDriver(words[0], Arrays.copyOfRange(words, 1, words.length));
        } catch (InvocationTargetException thrown) {
            fail(lifeline, thrown.getCause());
        } catch (ReflectiveOperationException | LinkageError thrown) {
            fail(lifeline, thrown);
        }
    }

    private static void runDriver(String className, String[] words)
            throws ReflectiveOperationException {
        Class<?> driver = Class.forName(className, true, UserLoader.INSTANCE);
        Method main = driver.getMethod("main", String[].class);
        // The java command also runs a class that is not public.
        main.setAccessible(true);
        main.invoke(null, (Object) words);
    }

    private static void fail(Connection lifeline, Throwable thrown)
            throws IOException, InterruptedException {
        lifeline.send(Failure.describe(thrown, Failure.Place.DRIVER));
        SubmittedJob.awaitAll();
        System.exit(1);
    }

    /** This sleeps between looks, since a thread that waits in a read delays the JVM's end. */
    private static void watch(Connection lifeline) {
        while (true) {
            haltIfClosed(lifeline);
            LockSupport.parkNanos(LOOK_NANOS);
        }
    }

    /** Nothing ever comes on the lifeline. It closes when mr ends, however mr ends. */
    private static synchronized void haltIfClosed(Connection lifeline) {
        if (lifeline.hasEnded()) {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            LocalCopies.takeBack();
            FileUtil.fullyDelete(new File(Launch.FOLDER));
            Runtime.getRuntime().halt(1);
        }
    }
}
