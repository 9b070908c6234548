package dev.berth.kube.devices;

import com.google.common.collect.ImmutableCollection;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.cel.common.CelOptions;
import dev.cel.common.types.CelType;
import dev.cel.common.types.CelTypeProvider;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.types.StructType;
import dev.cel.common.values.NullValue;
import dev.cel.compiler.CelCompiler;
import dev.cel.compiler.CelCompilerFactory;
import dev.cel.extensions.CelExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelRuntimeFactory;
import dev.cel.runtime.CelStandardFunctions;
import dev.cel.runtime.CelStandardFunctions.StandardFunction;
import dev.cel.runtime.RuntimeEquality;
import dev.cel.runtime.RuntimeHelpers;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The language of selectors. It is built when the first one is compiled, and no sooner. */
final class Environment {
  static final String DEVICE = "device";

  private static final CelOptions OPTIONS =
      CelOptions.current()
          .enableHeterogeneousNumericComparisons(true)
          .enableOptionalSyntax(true)
          .enablePrattParser(true)
          .errorOnDuplicateMapKeys(false)
          // The API server's limit, which is in bytes.
          .maxExpressionCodePointSize(10 * 1024)
          .maxParseExpressionNodeCount(2_000)
          .maxParseRecursionDepth(100)
          .build();

  private static final RuntimeEquality EQUALITY =
      RuntimeEquality.create(RuntimeHelpers.create(), OPTIONS);
  private static final Overloads KUBERNETES = KubernetesFunctions.all();

  static final CelCompiler COMPILER = compiler();
  static final CelRuntime RUNTIME = runtime();

  private Environment() {}

  private static CelCompiler compiler() {
    ImmutableMap<String, CelType> fields =
        ImmutableMap.of(
            "driver",
            SimpleType.STRING,
            "allowMultipleAllocations",
            SimpleType.BOOL,
            "attributes",
            byDomainAndName(SimpleType.DYN),
            "capacity",
            byDomainAndName(KubernetesFunctions.QUANTITY.declared()));
    StructType device =
        StructType.create(
            "kubernetes.DRADevice", fields.keySet(), name -> Optional.ofNullable(fields.get(name)));
    return CelCompilerFactory.standardCelCompilerBuilder()
        .setOptions(OPTIONS)
        .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
        .setTypeProvider(new OneType(device))
        .addVar(DEVICE, device)
        .setResultType(SimpleType.BOOL)
        .addLibraries(
            CelExtensions.bindings(),
            CelExtensions.optional(),
            CelExtensions.strings(),
            CelExtensions.sets(),
            CelExtensions.lists(),
            CelExtensions.comprehensions())
        .addFunctionDeclarations(KUBERNETES.declarations())
        .build();
  }

  private static CelType byDomainAndName(CelType values) {
    return MapType.create(SimpleType.STRING, MapType.create(SimpleType.STRING, values));
  }

  /** Not the library's newer runtime, which does work that no listener hears of. */
  @SuppressWarnings("deprecation")
  private static CelRuntime runtime() {
    return CelRuntimeFactory.legacyCelRuntimeBuilder()
        .setStandardEnvironmentEnabled(false)
        .setOptions(OPTIONS)
        .setStandardFunctions(
            CelStandardFunctions.newBuilder()
                .excludeFunctions(StandardFunction.EQUALS, StandardFunction.IN)
                .build())
        .addFunctionBindings(
            CelFunctionBinding.from("equals", Object.class, Object.class, Environment::equal),
            CelFunctionBinding.from("in_list", Object.class, List.class, Environment::isIn),
            CelFunctionBinding.from("in_map", Object.class, Map.class, Environment::isKey))
        .addLibraries(
            CelExtensions.optional(),
            CelExtensions.strings(),
            CelExtensions.sets(),
            CelExtensions.lists(),
            CelExtensions.comprehensions())
        .addFunctionBindings(KUBERNETES.bindings())
        .build();
  }

  /** Kubernetes' own types fail beside any other, but only on the left of {@code ==}. */
  private static boolean equal(Object left, Object right) {
    if ((left instanceof Amount || left instanceof Semver)
        && !(left.getClass().isInstance(right) || right instanceof NullValue)) {
      String kind = left instanceof Amount ? "quantity" : "semver";
      throw Overloads.failure("a %s can only be compared with %s(...)".formatted(kind, kind));
    }
    return EQUALITY.objectEquals(left, right);
  }

  private static boolean isIn(Object item, List<?> items) {
    return items.stream().anyMatch(other -> EQUALITY.objectEquals(item, other));
  }

  private static boolean isKey(Object key, Map<?, ?> map) {
    return map instanceof DeviceValue.Domains domains
        ? domains.has(key)
        : EQUALITY.findInMap(map, key).isPresent();
  }

  private record OneType(CelType type) implements CelTypeProvider {
    @Override
    public ImmutableCollection<CelType> types() {
      return ImmutableList.of(type);
    }

    @Override
    public Optional<CelType> findType(String name) {
      return Optional.of(type).filter(it -> it.name().equals(name));
    }
  }
}
