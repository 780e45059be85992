//! Runners for Java, Kotlin and Scala.

use super::entry::{
    Ecosystem, Effect::*, Failures, Flag::*, Lifecycle, Pattern::*, Purpose::*, ResultLine::*,
    Rule::*, Runner, Sample::*,
};

const SKIP_TESTS: &[&str] = &["-DskipTests", "-Dmaven.test.skip"];
const EXCLUDE_TASK: &[&str] = &["-x", "--exclude-task"];

const DEFAULT: Runner = Runner {
    ecosystem: Some(Ecosystem {
        extensions: &["java", "kt", "scala"],
    }),
    ..Runner::DEFAULT
};

pub const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["mvn", "mvnw", "mvn.cmd", "mvnw.cmd"],
        rules: &[Tasks(Lifecycle {
            tasks: &["install", "package", "verify"],
            skip_tests: SKIP_TESTS,
            exclude_task: &[],
        })],
        also_compiles: &[(&["test", "verify", "install", "package"], "compile")],
        shared_lines: &[
            Fail(
                General,
                Starts(&["[ERROR] Failed to execute goal", "[ERROR] [Help 1]"]),
            ),
            Fail(General, Starts(&["BUILD FAILURE"])),
            NoTests(Starts(&["Tests are skipped.", "No tests to run."])),
            // Each class has such a line, and each module a total.
            Step(Test, ContainsBoth(", Time elapsed: ", "Tests run: ")),
            TestCounts(&["Tests run: "]),
            FalseStart(Contains(&[
                "there is no POM in this directory",
                "Unknown lifecycle phase",
            ])),
        ],
        reports_per_package: true,
        failures: Failures::After,
        failure_lines: &[
            "[INFO] BUILD FAILURE",
            "[ERROR] Tests run: 3, Failures: 1, Errors: 0",
        ],
        manifests: &["pom.xml"],
        samples: &[
            Check("mvn clean install", General),
            Check("mvn install -DskipTests", Build),
            Passes("mvn test", "[INFO] BUILD SUCCESS"),
            RunsNothing(
                "mvn test",
                "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS",
            ),
            Passes(
                "mvn test",
                "[INFO] No tests to run.\n[INFO] Tests run: 3, Failures: 0, Errors: 0\n[INFO] BUILD SUCCESS",
            ),
            Fails("mvn test", "[INFO] BUILD FAILURE"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["gradle", "gradlew", "gradlew.bat"],
        rules: &[Tasks(Lifecycle {
            tasks: &["build", "check"],
            skip_tests: SKIP_TESTS,
            exclude_task: EXCLUDE_TASK,
        })],
        flags: &[Valued(EXCLUDE_TASK, Narrows)],
        info_flags: &["-m", "-v"],
        shared_lines: &[
            Pass(General, Starts(&["BUILD SUCCESS"])),
            Fail(General, Starts(&["BUILD FAILED"])),
            NoTests(Is(&["> Task :test NO-SOURCE", "> Task :test SKIPPED"])),
            FalseStart(Contains(&[
                "' not found in root project",
                "No tests found for given includes",
            ])),
        ],
        samples: &[
            Check("./gradlew clean :app:test", Test),
            Check("./gradlew testDebugUnitTest", Test),
            Check("./gradlew.bat test", Test),
            Check("./gradlew build -x test", Build),
            Passes("gradle test", "BUILD SUCCESSFUL in 2s"),
            Fails("gradle test", "BUILD FAILED in 2s"),
        ],
        ..DEFAULT
    },
    Runner {
        programs: &["sbt"],
        rules: &[Subcommand(&["test"], Test), Subcommand(&["compile"], Build)],
        also_compiles: &[(&["test"], "compile")],
        samples: &[Check("sbt test", Test), Check("sbt compile", Build)],
        ..DEFAULT
    },
];
