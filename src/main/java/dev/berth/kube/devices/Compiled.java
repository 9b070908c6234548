package dev.berth.kube.devices;

import dev.berth.core.model.devices.Device;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelException;
import dev.cel.common.CelValidationException;
import dev.cel.common.CelValidationResult;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.navigation.CelNavigableExpr;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelEvaluationListener;
import dev.cel.runtime.CelRuntime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A selector's program. The library bounds no cost, so each run is followed node by node. */
final class Compiled {
  /** Each such literal can double the size of a type, and so the time that checking takes. */
  private static final int MOST_COMPUTED_MAPS = 4;

  /** A function, with the ids of its receiver and its arguments. */
  private record Call(String function, List<Long> operands) {}

  private final CelRuntime.Program program;
  private final Map<Long, Call> costlyCallsByLastOperand = new HashMap<>();
  private final Map<Long, Long> parentsByFirstOperand = new HashMap<>();

  private Compiled(CelAbstractSyntaxTree checked) throws CelEvaluationException {
    program = Environment.RUNTIME.createProgram(checked);
    for (CelExpr node : nodesOf(checked)) {
      List<Long> operands = operandsOf(node).map(CelExpr::id).toList();
      if (!operands.isEmpty()) {
        parentsByFirstOperand.put(operands.get(0), node.id());
      }
      if (node.getKind() == Kind.CALL && CallCosts.isCostly(node.call().function())) {
        costlyCallsByLastOperand.put(
            operands.get(operands.size() - 1), new Call(node.call().function(), operands));
      }
    }
  }

  private static Stream<CelExpr> operandsOf(CelExpr node) {
    return switch (node.getKind()) {
      case CALL -> Stream.concat(node.call().target().stream(), node.call().args().stream());
      case SELECT -> Stream.of(node.select().operand());
      case LIST -> node.list().elements().stream();
      case MAP -> node.map().entries().stream().map(CelExpr.CelMap.Entry::key);
      case COMPREHENSION -> Stream.of(node.comprehension().iterRange());
      default -> Stream.empty();
    };
  }

  static Compiled of(String expression, Meter meter) {
    try {
      meter.addParsing(expression.length());
      CelAbstractSyntaxTree parsed = treeOf(Environment.COMPILER.parse(expression));
      List<CelExpr> nodes = nodesOf(parsed);
      meter.addChecking(nodes.size());
      if (nodes.stream().filter(Compiled::isComputedMap).count() > MOST_COMPUTED_MAPS) {
        throw new Undecided(
            "it builds more than " + MOST_COMPUTED_MAPS + " maps whose keys are not constants");
      }
      return new Compiled(treeOf(Environment.COMPILER.check(parsed)));
    } catch (CelException refused) {
      throw new Undecided(String.valueOf(refused.getMessage()));
    }
  }

  private static CelAbstractSyntaxTree treeOf(CelValidationResult result)
      throws CelValidationException {
    if (result.hasError()) {
      throw new Undecided(result.getErrors().get(0).getMessage().replace(" (in container '')", ""));
    }
    return result.getAst();
  }

  private static List<CelExpr> nodesOf(CelAbstractSyntaxTree tree) {
    return CelNavigableAst.fromAst(tree).getRoot().allNodes().map(CelNavigableExpr::expr).toList();
  }

  private static boolean isComputedMap(CelExpr node) {
    return node.getKind() == Kind.MAP
        && (node.map().entries().isEmpty()
            || node.map().entries().stream().anyMatch(it -> it.key().getKind() != Kind.CONSTANT));
  }

  Object run(Device device, Meter meter) throws CelEvaluationException {
    Optional<Object> variable = Optional.of(new DeviceValue(device));
    Run run = new Run(meter);
    Object result;
    try {
      result =
          program.trace(name -> name.equals(Environment.DEVICE) ? variable : Optional.empty(), run);
    } catch (CelEvaluationException failure) {
      meter.addFailures(Math.max(1, run.begun.size()));
      throw failure;
    }
    meter.addFailures(run.begun.size());
    return result;
  }

  /** It hears of each node that yields a value, after that node's operands. */
  private final class Run implements CelEvaluationListener {
    private final Meter meter;
    private final Map<Long, Object> values = new HashMap<>();

    /** A node that fails is never heard of, and so stays here. Its exception is slow to make. */
    private final Set<Long> begun = new HashSet<>();

    Run(Meter meter) {
      this.meter = meter;
    }

    @Override
    public void callback(CelExpr node, Object value) {
      if (value instanceof Amount amount && amount.isCutOff()) {
        throw new Undecided("it reads a capacity of 32Ti or more");
      }
      meter.addValue(value);
      Long id = node.id();
      begun.remove(id);
      Long parent = parentsByFirstOperand.get(id);
      if (parent != null && !begun.add(parent)) {
        meter.addFailures(1);
      }
      if (!costlyCallsByLastOperand.isEmpty()) {
        values.put(id, value);
        Call call = costlyCallsByLastOperand.get(id);
        if (call != null) {
          // The call comes next, and could do too much work before anything else is heard.
          meter.add(
              CallCosts.of(call.function(), call.operands().stream().map(values::get).toList()));
        }
      }
    }
  }
}
