package gresdeck.model.cluster;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The version that a campaign brings its nodes to. 580 is met by 580.65.06, and not by 5801. */
public record TargetVersion(NodeLabel item, String version) {
    private static final List<NodeLabel> ITEMS =
            List.of(NodeLabel.DRIVER, NodeLabel.CUDA, NodeLabel.VBIOS, NodeLabel.KERNEL, NodeLabel.SLURMD);

    /** ITEM=VERSION, or a driver's version alone. */
    public static TargetVersion parse(String text) {
        String[] parts = text.strip().split("\\s*[= ]\\s*", 2);
        String key = parts.length == 1 ? NodeLabel.DRIVER.key() : Words.lower(parts[0]);
        String version = parts[parts.length - 1];
        return ITEMS.stream()
                .filter(item -> item.key().equals(key) && version.matches("\\d[\\w.+~-]{0,80}"))
                .findFirst()
                .map(item -> new TargetVersion(item, version))
                .orElseThrow(
                        () -> new BadInputException(
                                Words.quoted(text)
                                        + " is not a target version. Give a driver version such as 580.65.06, or a version after cuda=, vbios=, kernel= or slurmd=."));
    }

    public String text() {
        return item.key() + "=" + version;
    }

    public String describe() {
        return item.key() + " " + version;
    }

    /** Where a node's cards differ, the value lists them all. */
    public boolean isMetBy(String value) {
        return Stream.of(value.split(", ", -1))
                .allMatch(one -> one.matches("(?i)" + Pattern.quote(version) + "([.+~-].*)?"));
    }
}
