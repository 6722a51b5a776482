package gresdeck.connectors.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * Marks a change as running by holding a file lock. The system releases it when the process ends, and other machines
 * that share the folder see it.
 */
final class ChangeLocks {
    /** Closing any channel on a file drops this process's locks on it, so a locked file is never reopened. */
    private static final Map<Path, FileChannel> HELD = new HashMap<>();

    private final Path folder;

    ChangeLocks(Folders folders) {
        folder = folders.state().resolve("running");
    }

    /** Returns false where the file system has no locks. */
    boolean hold(String name) {
        synchronized (HELD) {
            try {
                Files.createDirectories(folder);
                FileChannel channel =
                        FileChannel.open(folder.resolve(name), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                HELD.put(folder.resolve(name), channel);
                channel.lock();
                return true;
            } catch (IOException e) {
                release(name);
                return false;
            }
        }
    }

    void release(String name) {
        synchronized (HELD) {
            try (FileChannel channel = HELD.remove(folder.resolve(name))) {
                if (channel != null) {
                    Files.deleteIfExists(folder.resolve(name));
                }
            } catch (IOException e) {
                LoggerFactory.getLogger(ChangeLocks.class).info("Could not remove {}: {}", name, e.getMessage());
            }
        }
    }

    boolean isHeld(String name) {
        synchronized (HELD) {
            if (HELD.containsKey(folder.resolve(name))) {
                return true;
            }
            try (FileChannel channel = FileChannel.open(folder.resolve(name), StandardOpenOption.READ)) {
                return channel.tryLock(0, Long.MAX_VALUE, true) == null;
            } catch (IOException e) {
                return !(e instanceof NoSuchFileException);
            }
        }
    }

    /** Returns false if another holder has it. Where the file system has no locks, it holds only within this process. */
    boolean tryHold(String name) {
        synchronized (HELD) {
            Path file = folder.resolve(name);
            if (HELD.containsKey(file)) {
                return false;
            }
            try {
                Files.createDirectories(folder);
                FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                HELD.put(file, channel);
                if (channel.tryLock() == null) {
                    letGo(name);
                    return false;
                }
            } catch (IOException e) {
                LoggerFactory.getLogger(ChangeLocks.class).info("Could not lock {}: {}", name, e.getMessage());
            }
            return true;
        }
    }

    /** Keeps the file, since another process may have opened it to take the lock next. */
    void letGo(String name) {
        synchronized (HELD) {
            try {
                FileChannel channel = HELD.remove(folder.resolve(name));
                if (channel != null) {
                    channel.close();
                }
            } catch (IOException e) {
                LoggerFactory.getLogger(ChangeLocks.class).info("Could not unlock {}: {}", name, e.getMessage());
            }
        }
    }
}
