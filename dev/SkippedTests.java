package dev;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.util.Map;
import java.util.TreeMap;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** Lists the skipped tests in folders of Surefire reports, by reason and class. */
class SkippedTests {
    public static void main(String[] folders) throws Exception {
        Map<String, Map<String, Integer>> byReason = new TreeMap<>();
        for (String folder : folders) {
            File[] reports = new File(folder).listFiles((parent, name) -> name.matches("TEST-.*\\.xml"));
            for (File report : reports == null ? new File[0] : reports) {
                NodeList skips = DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(report)
                        .getElementsByTagName("skipped");
                for (int i = 0; i < skips.getLength(); i++) {
                    Element skip = (Element) skips.item(i);
                    String testClass = ((Element) skip.getParentNode()).getAttribute("classname");
                    byReason.computeIfAbsent(reason(skip), reason -> new TreeMap<>())
                            .merge(testClass.replaceFirst(".*\\.", ""), 1, Integer::sum);
                }
            }
        }
        if (byReason.isEmpty()) {
            System.out.println("The reports name no skipped test.");
        }
        byReason.forEach((reason, classes) -> System.out.println("Skipped, because " + reason + ":\n"
                + classes.entrySet().stream()
                        .map(count -> "  " + count.getKey() + " (" + count.getValue() + ")")
                        .collect(joining("\n"))));
    }

    /** A disabled test has a message, and an aborted one a stack trace. */
    private static String reason(Element skip) {
        return (skip.hasAttribute("message") ? skip.getAttribute("message") : skip.getTextContent())
                .strip()
                .replaceFirst("(?s)\n.*", "")
                .replaceFirst("^(\\S+Exception: )?(Assumption failed: )?", "");
    }
}
