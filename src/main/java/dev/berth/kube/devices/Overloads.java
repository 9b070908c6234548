package dev.berth.kube.devices;

import com.google.errorprone.annotations.Immutable;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.exceptions.CelInvalidArgumentException;
import dev.cel.common.types.CelType;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelFunctionOverload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Collects functions, each with its declaration for the checker and its code for the runtime. */
final class Overloads {
  /** A type, and the class of its values. */
  @Immutable
  record Typed<T>(CelType declared, Class<T> values) {}

  private final List<CelFunctionDecl> declarations = new ArrayList<>();
  private final List<CelFunctionBinding> bindings = new ArrayList<>();

  /** An error that kube-scheduler would meet too. */
  static RuntimeException failure(String cause) {
    return new CelInvalidArgumentException(cause);
  }

  <A> void function(String name, Typed<A> a, Typed<?> result, CelFunctionOverload.Unary<A> code) {
    add(name, false, List.of(a), result, all -> code.apply(a.values().cast(all[0])));
  }

  <A, B> void function(
      String name, Typed<A> a, Typed<B> b, Typed<?> result, CelFunctionOverload.Binary<A, B> code) {
    add(name, false, List.of(a, b), result, applying(a, b, code));
  }

  <A> void method(String name, Typed<A> a, Typed<?> result, CelFunctionOverload.Unary<A> code) {
    add(name, true, List.of(a), result, all -> code.apply(a.values().cast(all[0])));
  }

  <A, B> void method(
      String name, Typed<A> a, Typed<B> b, Typed<?> result, CelFunctionOverload.Binary<A, B> code) {
    add(name, true, List.of(a, b), result, applying(a, b, code));
  }

  private static <A, B> CelFunctionOverload applying(
      Typed<A> a, Typed<B> b, CelFunctionOverload.Binary<A, B> code) {
    return all -> code.apply(a.values().cast(all[0]), b.values().cast(all[1]));
  }

  void add(
      String name,
      boolean method,
      List<Typed<?>> operands,
      Typed<?> result,
      CelFunctionOverload code) {
    List<Class<?>> classes = operands.stream().<Class<?>>map(Typed::values).toList();
    String id =
        classes.stream().map(Class::getSimpleName).collect(Collectors.joining("_", name + "_", ""));
    List<CelType> types = operands.stream().map(Typed::declared).toList();
    declarations.add(
        CelFunctionDecl.newFunctionDeclaration(
            name,
            method
                ? CelOverloadDecl.newMemberOverload(id, result.declared(), types)
                : CelOverloadDecl.newGlobalOverload(id, result.declared(), types)));
    bindings.add(CelFunctionBinding.from(id, classes, code));
  }

  List<CelFunctionDecl> declarations() {
    return declarations;
  }

  List<CelFunctionBinding> bindings() {
    return bindings;
  }
}
