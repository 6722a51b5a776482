package gresdeck.model.config.edit;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.patch.PatchFailedException;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LineDiffTest {
    private final Random random = new Random(1);

    /** Every fifth line is the same. */
    private static List<String> lines(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> i % 5 == 0 ? "#" : "NodeName=n" + i)
                .toList();
    }

    private List<String> edited(List<String> old, int edits) {
        List<String> lines = new ArrayList<>(old);
        for (int i = 0; i < edits; i++) {
            int at = random.nextInt(lines.size() - 1);
            switch (random.nextInt(4)) {
                case 0 -> lines.remove(at);
                case 1 -> lines.add(at, "#");
                case 2 -> lines.set(at, "NodeName=m" + i);
                default -> Collections.swap(lines, at, at + 1);
            }
        }
        return lines;
    }

    private static ConfigSet files(List<String> lines) {
        return ConfigSet.of("", ConfigFile.of(ConfigSet.GRES, String.join("\n", lines) + "\n"));
    }

    @Test
    void anOrdinaryEditGetsTheShortestDiff() {
        List<String> old = lines(3000);
        List<String> fresh = edited(old, 200);
        assertThat(LineDiff.of(old, fresh).getDeltas())
                .isEqualTo(DiffUtils.diff(old, fresh).getDeltas());
    }

    @Test
    void aLargeEditCanBeAppliedReversedAndExported() throws PatchFailedException {
        List<String> old = lines(6000);
        List<String> fresh = edited(old, 3000);
        ConfigSet from = files(old);
        ConfigSet to = files(fresh);
        FileChange change = FileChange.between(from, to).get(0);
        assertThat(change.applyExactly(from.file(ConfigSet.GRES))).isEqualTo(to.file(ConfigSet.GRES));
        assertThat(change.reversed().applyExactly(to.file(ConfigSet.GRES))).isEqualTo(from.file(ConfigSet.GRES));
        assertThat(UnifiedDiffUtils.parseUnifiedDiff(ConfigExport.unified(ConfigSet.GRES, from, to))
                        .applyTo(old))
                .isEqualTo(fresh);
    }

    @Test
    void aLargeEditHoldsNoLineThatItLeavesAlone() {
        List<String> old = lines(6000);
        List<String> fresh = old.stream()
                .map(line -> line.endsWith("1") || line.endsWith("3") ? line + "x" : line)
                .toList();
        assertThat(LineDiff.of(old, fresh).getDeltas())
                .flatMap(delta -> delta.getSource().getLines())
                .hasSize(1200);
    }
}
