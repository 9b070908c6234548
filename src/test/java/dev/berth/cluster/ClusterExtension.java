package dev.berth.cluster;

import dev.berth.sandbox.Programs;
import dev.berth.sandbox.Sandbox;
import java.time.Duration;
import java.util.Optional;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** What {@link RealCluster} does. */
final class ClusterExtension
    implements ExecutionCondition,
        BeforeEachCallback,
        ParameterResolver,
        AfterTestExecutionCallback {
  private static final String REQUIRED = "berth.sandbox.required";
  private static final String PATIENCE = "berth.sandbox.patience";
  private static final Namespace NAMESPACE = Namespace.create(ClusterExtension.class);

  private record Search(Optional<Programs> programs, String problem) {
    static Search run() {
      try {
        return new Search(Optional.of(Programs.find(System.err::println)), "");
      } catch (Programs.UnavailableException e) {
        return new Search(Optional.empty(), e.getMessage());
      }
    }
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    // A class is let through so that each of its tests is named as it is skipped.
    if (context.getTestMethod().isEmpty() || search(context).programs().isPresent()) {
      return ConditionEvaluationResult.enabled("");
    }
    String problem = search(context).problem();
    if (Boolean.getBoolean(REQUIRED)) {
      throw new IllegalStateException(REQUIRED + " is set, but " + problem);
    }
    System.err.printf("!!! SKIPPED %s: %s%n", nameOf(context), problem);
    return ConditionEvaluationResult.disabled(problem);
  }

  static void setPatience() {
    Awaitility.setDefaultTimeout(Duration.ofSeconds(Long.getLong(PATIENCE, 60)));
    Awaitility.ignoreExceptionByDefault(Metrics.MissingSeriesError.class);
    Awaitility.setDefaultPollDelay(Duration.ZERO);
    Awaitility.setDefaultPollInterval(Duration.ofMillis(100));
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    setPatience();
    Programs programs = search(context).programs().orElseThrow();
    SharedSandbox shared =
        ofThisProcess(context)
            .computeIfAbsent(
                SharedSandbox.class,
                key -> new SharedSandbox(Sandbox.start(programs)),
                SharedSandbox.class);
    shared.reset();
    context.getStore(NAMESPACE).put(Cluster.class, new Cluster(shared));
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Cluster.class;
  }

  @Override
  public Cluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return clusterOf(context);
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    if (context.getExecutionException().isPresent()) {
      System.err.printf("===== %s failed%n%s%n", nameOf(context), clusterOf(context).describe());
    }
  }

  private static Cluster clusterOf(ExtensionContext context) {
    return context.getStore(NAMESPACE).get(Cluster.class, Cluster.class);
  }

  /** With several forks each class is a run of its own, and would start a control plane. */
  private static ExtensionContext.Store ofThisProcess(ExtensionContext context) {
    return context.getStore(ExtensionContext.StoreScope.LAUNCHER_SESSION, NAMESPACE);
  }

  private static Search search(ExtensionContext context) {
    return ofThisProcess(context).computeIfAbsent(Search.class, key -> Search.run(), Search.class);
  }

  private static String nameOf(ExtensionContext context) {
    return context.getRequiredTestClass().getSimpleName()
        + "."
        + context.getRequiredTestMethod().getName();
  }
}
