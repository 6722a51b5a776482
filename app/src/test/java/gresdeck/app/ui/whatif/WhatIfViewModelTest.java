package gresdeck.app.ui.whatif;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.ui.state.WithoutDisplay;
import java.util.Optional;
import javafx.beans.property.SimpleObjectProperty;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WhatIfViewModelTest extends WithoutDisplay {
    private WhatIfViewModel model;

    @BeforeEach
    void showTheScreen() {
        model = new WhatIfViewModel(connection, new SimpleObjectProperty<>(Optional.empty()));
        model.setVisible(true);
    }

    @Test
    void theAnswerIsToTheLastThingTyped() {
        model.text.set("-w a07 --gres=gpu:1 --mem=1G");
        model.text.set("-w a07 --gres=gpu:3 --mem=1G");
        model.copies.set(2);
        settle();
        assertThat(model.answer().orElseThrow().tally()).isEqualTo("1 starts, 1 waits");
        assertThat(model.chosenJob(model.answer().orElseThrow())).isOne();
    }

    @Test
    void badInputReplacesTheAnswer() {
        model.text.set("--gres=gpu:1");
        settle();
        model.ended.set("999999");
        settle();
        assertThat(model.answer()).isEmpty();
        assertThat(model.display.get().failure()).contains("999999");
    }
}
