package gresdeck.app.console;

import gresdeck.connectors.http.Http;
import gresdeck.connectors.shell.LocalProgram;
import gresdeck.model.text.BadInputException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A way to reach the admin.
 *
 * @param name under which it is stored what it has been given
 * @param send takes lines of text, and throws if they did not arrive
 */
public record NoticeChannel(String name, Consumer<String> send) {

    public static NoticeChannel webhook(String url, Map<String, String> environment) {
        if (!url.matches("https?://[!-~]+")) {
            throw new BadInputException("The webhook's URL must start with https:// or http://.");
        }
        return new NoticeChannel("webhook", text -> Http.postToChat(url, text, environment));
    }

    public static NoticeChannel desktop() {
        return new NoticeChannel(
                "desktop",
                text -> LocalProgram.run(
                        System.getProperty("os.name").startsWith("Mac")
                                ? List.of(
                                        "osascript",
                                        "-e",
                                        "on run argv",
                                        "-e",
                                        "display notification (item 1 of argv) with title \"Gresdeck\"",
                                        "-e",
                                        "end run",
                                        "--",
                                        text)
                                : List.of(
                                        "notify-send",
                                        "--",
                                        "Gresdeck",
                                        text.replace("&", "&amp;").replace("<", "&lt;")),
                        ""));
    }

    /** The text goes to the command's standard input, so that the shell never reads it. */
    public static NoticeChannel command(String line) {
        return new NoticeChannel("command", text -> LocalProgram.run(List.of("sh", "-c", line), text + "\n"));
    }
}
