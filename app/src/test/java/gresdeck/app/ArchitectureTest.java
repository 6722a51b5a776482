package gresdeck.app;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import gresdeck.app.console.AppServices;
import gresdeck.model.catalog.Catalog;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Procedure;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Step;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.time.Clock;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("gresdeck");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gresdeck.model..       | gresdeck.connectors.. gresdeck.app.. javafx.. java.net.. java.nio.channels..
            gresdeck.connectors..  | gresdeck.app.. javafx..
            gresdeck.app.console.. | gresdeck.app.ui.. gresdeck.app.cli.. javafx..
            gresdeck.app.cli..     | gresdeck.connectors.. gresdeck.app.ui.. javafx..
            gresdeck.app.ui..      | gresdeck.connectors.. gresdeck.app.cli..
            """)
    void dependenciesPointOneWay(String layer, String forbidden) {
        noClasses()
                .that()
                .resideInAPackage(layer)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(forbidden.split(" "))
                .check(CLASSES);
    }

    @Test
    void neitherTheModelNorTheWindowDoesInputOrOutput() {
        noClasses()
                .that()
                .resideInAnyPackage("gresdeck.model..", "gresdeck.app.ui..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(
                        Files.class,
                        ProcessBuilder.class,
                        FileInputStream.class,
                        FileOutputStream.class,
                        PrintStream.class)
                .check(CLASSES);
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("gresdeck.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void theTimeIsReadOnlyFromAClock() {
        noClasses()
                .should()
                .callMethodWhere(DescribedPredicate.describe(
                        "it reads the time",
                        call -> (call.getName().equals("now")
                                        && call.getTargetOwner()
                                                .getPackageName()
                                                .equals("java.time"))
                                || call.getName().equals("currentTimeMillis")))
                .check(CLASSES);
        noClasses()
                .that()
                .doNotBelongToAnyOf(AppServices.class)
                .should()
                .callMethodWhere(DescribedPredicate.describe(
                        "it gets the system's clock",
                        call -> call.getTargetOwner().isEquivalentTo(Clock.class)
                                && call.getName().startsWith("system")))
                .check(CLASSES);
    }

    @Test
    void theRunnerKnowsNoKindOfChange() {
        noClasses()
                .that()
                .haveNameMatching(".*[.](PlanRunner|RunReadings|ChangeService|LiveRunner|Journal)")
                .or()
                .resideInAPackage("gresdeck.model.plan")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("gresdeck.model.change..")
                .check(CLASSES);
    }

    @Test
    void everyRequestStepAndEditHasANameInTheJournal() {
        assertThat(CLASSES.stream()
                        .filter(type -> !type.isInterface()
                                && !type.isEquivalentTo(Replay.class)
                                && Stream.of(ChangeRequest.class, Step.class, Procedure.class, ConfigEdit.class)
                                        .anyMatch(type::isAssignableTo))
                        .map(JavaClass::getName))
                .containsExactlyInAnyOrderElementsOf(Catalog.CHANGE_KINDS.stream()
                        .flatMap(kind -> kind.storedTypes().values().stream())
                        .map(Class::getName)
                        .toList());
    }
}
