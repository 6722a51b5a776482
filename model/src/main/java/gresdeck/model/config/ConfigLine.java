package gresdeck.model.config;

import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A line as Slurm sees it, with continuations joined and comments gone, that still knows where each character lies. */
public final class ConfigLine {
    /** Positions are in the joined line. The value's lie inside its quotes, if it has any. */
    public record Setting(String key, String value, int start, int valueStart, int end) {
        public boolean is(String... keys) {
            for (String other : keys) {
                if (key.equalsIgnoreCase(other)) {
                    return true;
                }
            }
            return false;
        }
    }

    private static final Pattern SETTING =
            Pattern.compile("\\s*+([\\w.]++)\\s*+[-+*/]?=\\s*+(?:\"([^\"]*+)\"(?=\\s|$)|(\\S++))");
    private static final Pattern INCLUDE = Pattern.compile("(?i)\\s*include\\s+(\\S+)");

    private final ConfigFile file;
    private final int number;
    private final int start;
    private final int end;
    private final String code;
    private final int[] offsets;
    private final List<Setting> settings = new ArrayList<>();
    private final @Nullable String included;
    private final String unreadable;

    private ConfigLine(ConfigFile file, int number, int start, int end, String code, int[] offsets) {
        this.file = file;
        this.number = number;
        this.start = start;
        this.end = end;
        this.code = code;
        this.offsets = offsets;
        Matcher include = INCLUDE.matcher(code);
        included = include.lookingAt() ? include.group(1) : null;
        int position = included == null ? 0 : include.end();
        Matcher match = SETTING.matcher(code);
        while (included == null && match.region(position, code.length()).lookingAt()) {
            int group = match.group(2) == null ? 3 : 2;
            settings.add(
                    new Setting(match.group(1), match.group(group), match.start(1), match.start(group), match.end()));
            position = match.end();
        }
        unreadable = code.substring(position).strip();
    }

    /** The lines that hold more than a comment. */
    public static List<ConfigLine> parse(ConfigFile file) {
        List<ConfigLine> lines = new ArrayList<>();
        String text = file.text();
        StringBuilder code = new StringBuilder();
        IntStream.Builder offsets = IntStream.builder();
        int start = text.startsWith("\ufeff") ? 1 : 0;
        int firstNumber = 1;
        boolean isUtf16 = file.isUtf16();
        for (int position = start, number = 1; position < text.length(); number++) {
            int newline = text.indexOf('\n', position);
            int next = newline < 0 ? text.length() : newline + 1;
            int codeEnd = endOfCode(text, position, next);
            boolean continued = codeEnd > position
                    && text.charAt(codeEnd - 1) == '\\'
                    && (codeEnd - 1 == position || text.charAt(codeEnd - 2) != '\\');
            for (int i = position; i < (continued ? codeEnd - 1 : codeEnd); i++) {
                // Without its zero bytes and its mark, UTF-16 reads as ASCII. So the check reports one error, and not
                // one for each line.
                if (!(isUtf16 && (text.charAt(i) == 0 || (i < 2 && Character.isSurrogate(text.charAt(i)))))) {
                    code.append(isUnicodeSpace(text.charAt(i)) ? ' ' : text.charAt(i));
                    offsets.add(i);
                }
            }
            position = next;
            if (!continued || next == text.length()) {
                if (!code.toString().isBlank()) {
                    lines.add(new ConfigLine(
                            file,
                            firstNumber,
                            start,
                            next,
                            code.toString(),
                            offsets.build().toArray()));
                }
                code.setLength(0);
                offsets = IntStream.builder();
                start = next;
                firstNumber = number + 1;
            }
        }
        return lines;
    }

    private static int endOfCode(String text, int from, int to) {
        int end = from;
        while (end < to && (text.charAt(end) != '#' || (end > from && text.charAt(end - 1) == '\\'))) {
            end++;
        }
        while (end > from && text.charAt(end - 1) <= ' ') {
            end--;
        }
        return end;
    }

    private static boolean isUnicodeSpace(char c) {
        // The second is how a non-breaking space in Latin-1 is held.
        return c == '\u00a0' || c == '\udca0' || c == '\u2007' || c == '\u202f' || c == '\u200b' || c == '\ufeff';
    }

    public ConfigFile file() {
        return file;
    }

    public int number() {
        return number;
    }

    /** Where it starts in the file's text. */
    public int start() {
        return start;
    }

    /** Just past its line end. */
    public int end() {
        return end;
    }

    public List<Setting> settings() {
        return Collections.unmodifiableList(settings);
    }

    public Optional<String> included() {
        return Optional.ofNullable(included);
    }

    /** The rest of the line from where Slurm could not read on; empty if it can. */
    public String unreadable() {
        return unreadable;
    }

    public boolean isIndented() {
        return Character.isWhitespace(code.charAt(0));
    }

    /** Such spaces come with pasted text. They are read as spaces here, but not by Slurm. */
    public boolean hasUnicodeSpace() {
        return IntStream.of(offsets).anyMatch(at -> isUnicodeSpace(file.text().charAt(at)));
    }

    public boolean opensWith(String... keys) {
        return !settings.isEmpty() && settings.get(0).is(keys);
    }

    /** Whether it holds cluster-wide settings, rather than those of nodes or a partition. */
    public boolean isClusterWide() {
        return !opensWith("NodeName", "PartitionName", "NodeSet", "DownNodes");
    }

    /** Of a key given twice, the last one counts. */
    public Optional<Setting> find(String... keys) {
        for (int i = settings.size() - 1; i >= 0; i--) {
            if (settings.get(i).is(keys)) {
                return Optional.of(settings.get(i));
            }
        }
        return Optional.empty();
    }

    public String get(String... keys) {
        return find(keys).map(Setting::value).orElse("");
    }

    /** The nodes after NodeName; none if that is missing or malformed. */
    public List<String> nodes() {
        return opensWith("NodeName") ? Hostlist.expandOrEmpty(settings.get(0).value()) : List.of();
    }

    /** The values of a key such as NodeAddr or Port, which lists one for each of the line's nodes. */
    public List<String> listByPosition(String key) {
        String text = get(key);
        return Hostlist.expandOrEmpty(
                key.equals("Port") && !text.isEmpty() && !text.startsWith("[") ? "[" + text + "]" : text);
    }

    /** The settings on one line, without comments. */
    public String plain() {
        return code.strip().replaceAll("\\s+", " ");
    }

    /**
     * The line's text, without its line end, with some settings changed. An empty value removes a setting.
     *
     * @param withComment whether to keep the comment at its end
     */
    public String rewritten(Map<String, String> changes, boolean withComment) {
        Map<Integer, String> inserted = new HashMap<>();
        BitSet removed = new BitSet();
        changes.forEach((key, value) -> {
            Optional<Setting> old = find(key);
            if (value.isEmpty()) {
                for (Setting setting : settings) {
                    if (setting.is(key)) {
                        removed.set(
                                code.substring(0, setting.start())
                                        .stripTrailing()
                                        .length(),
                                setting.end());
                    }
                }
            } else if (old.isPresent()) {
                replace(old.get(), value, inserted, removed);
            } else if (key.equals("NodeName")) {
                inserted.merge(settings.get(0).start(), "NodeName=" + value + " ", String::concat);
            }
        });
        int last = settings.get(settings.size() - 1).end();
        changes.forEach((key, value) -> {
            if (!value.isEmpty() && !key.equals("NodeName") && find(key).isEmpty()) {
                inserted.merge(last, " " + key + "=" + value, String::concat);
            }
        });
        StringBuilder text = new StringBuilder();
        int copied = start;
        for (int i = 0; i < last; i++) {
            text.append(file.text(), copied, offsets[i]).append(inserted.getOrDefault(i, ""));
            copied = offsets[i] + 1;
            if (!removed.get(i)) {
                text.append(file.text().charAt(offsets[i]));
            }
        }
        text.append(inserted.getOrDefault(last, ""));
        return text + (withComment ? file.text().substring(copied, end).replaceFirst("\r?\n\\z", "") : "");
    }

    /** Touches only the characters that differ, so that a value spread over several lines keeps its layout. */
    private void replace(Setting setting, String wanted, Map<Integer, String> inserted, BitSet removed) {
        String old = setting.value();
        boolean quoted = setting.end() > setting.valueStart() + old.length();
        String value = quoted ? wanted.replace("\"", "") : wanted;
        int shorter = Math.min(old.length(), value.length());
        int head = 0;
        while (head < shorter && old.charAt(head) == value.charAt(head)) {
            head++;
        }
        int tail = 0;
        while (head + tail < shorter
                && old.charAt(old.length() - 1 - tail) == value.charAt(value.length() - 1 - tail)) {
            tail++;
        }
        removed.set(setting.valueStart() + head, setting.valueStart() + old.length() - tail);
        inserted.merge(setting.valueStart() + head, value.substring(head, value.length() - tail), String::concat);
    }

    public String place() {
        return Words.printable(file.name()) + ":" + number;
    }
}
