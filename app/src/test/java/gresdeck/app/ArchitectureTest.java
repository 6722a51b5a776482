package gresdeck.app;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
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
}
