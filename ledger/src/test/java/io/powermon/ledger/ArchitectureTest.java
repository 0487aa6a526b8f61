package io.powermon.ledger;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;

@AnalyzeClasses(packages = "io.powermon.ledger", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    @ArchTest
    static final ArchRule packagesFormNoCycle =
            slices().matching("io.powermon.ledger.(**)").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule readersAndWritersShareOnlyTheDatabase = layeredArchitecture()
            .consideringOnlyDependenciesInLayers()
            .ensureAllClassesAreContainedInArchitectureIgnoring("io.powermon.ledger")
            .layer("db")
            .definedBy("..ledger.db..")
            .layer("write")
            .definedBy("..ledger.ingest..", "..ledger.maintenance..")
            .layer("query")
            .definedBy("..ledger.query..")
            .layer("export")
            .definedBy("..ledger.export..")
            .layer("tariff")
            .definedBy("..ledger.tariff..")
            .layer("backup")
            .definedBy("..ledger.backup..")
            .layer("billing")
            .definedBy("..ledger.billing..")
            .layer("cli")
            .definedBy("..ledger.cli..")
            .whereLayer("tariff")
            .mayOnlyBeAccessedByLayers("query", "billing", "cli")
            .whereLayer("backup")
            .mayOnlyBeAccessedByLayers("cli")
            .whereLayer("cli")
            .mayNotBeAccessedByAnyLayer()
            .whereLayer("billing")
            .mayOnlyBeAccessedByLayers("cli")
            .whereLayer("write")
            .mayOnlyBeAccessedByLayers("billing")
            .whereLayer("query")
            .mayOnlyBeAccessedByLayers("export", "billing", "cli")
            .whereLayer("export")
            .mayNotBeAccessedByAnyLayer();

    @ArchTest
    static final ArchRule onlyOnePackageKnowsWhichDatabaseItIs = noClasses()
            .that()
            .resideOutsideOfPackage("..ledger.db")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("org.sqlite..", "org.postgresql..", "org.flywaydb..");

    /** A released migration must give the same result for ever. */
    @ArchTest
    static final ArchRule migrationsUseNoClassOfThePresentSchema = noClasses()
            .that()
            .resideInAPackage("..db.migration")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("..db.schema", "..ingest", "io.powermon.api");

    @ArchTest
    static final ArchRule theLedgerKnowsNoCluster =
            noClasses().should().dependOnClassesThat().resideInAPackage("io.fabric8..");
}
