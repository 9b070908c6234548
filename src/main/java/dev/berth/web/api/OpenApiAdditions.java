package dev.berth.web.api;

import static org.eclipse.microprofile.openapi.OASFactory.createAPIResponse;
import static org.eclipse.microprofile.openapi.OASFactory.createContent;
import static org.eclipse.microprofile.openapi.OASFactory.createMediaType;
import static org.eclipse.microprofile.openapi.OASFactory.createSchema;
import static org.eclipse.microprofile.openapi.OASFactory.createSecurityRequirement;
import static org.eclipse.microprofile.openapi.OASFactory.createSecurityScheme;

import dev.berth.web.wire.Problem;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.security.SecurityScheme;
import org.jboss.jandex.IndexView;
import org.jspecify.annotations.Nullable;

/** Adds what holds for every route and every record to the generated document, at build time. */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public final class OpenApiAdditions implements OASFilter {
  private final IndexView index;

  public OpenApiAdditions(IndexView index) {
    this.index = index;
  }

  @Override
  public Operation filterOperation(Operation operation) {
    Schema problem = createSchema().ref(Problem.class.getSimpleName());
    operation
        .getResponses()
        .addAPIResponse(
            "default",
            createAPIResponse()
                .description("What went wrong")
                .content(
                    createContent()
                        .addMediaType("application/json", createMediaType().schema(problem))));
    return operation;
  }

  @Override
  public void filterOpenAPI(OpenAPI document) {
    document
        .addSecurityRequirement(createSecurityRequirement())
        .addSecurityRequirement(createSecurityRequirement().addScheme("token"));
    document
        .getComponents()
        .addSecurityScheme(
            "token", createSecurityScheme().type(SecurityScheme.Type.HTTP).scheme("bearer"));
    document.getComponents().getSchemas().forEach(this::requireWhatIsNotNullable);
  }

  /** SmallRye does not read JSpecify's annotations. */
  private void requireWhatIsNotNullable(String name, Schema schema) {
    String record = name.startsWith("Page") ? "Page" : name;
    index.getClassesInPackage(Problem.class.getPackageName()).stream()
        .filter(type -> type.simpleName().equals(record))
        .flatMap(type -> type.recordComponentsInDeclarationOrder().stream())
        .filter(field -> !field.field().hasAnnotation(Nullable.class))
        .forEach(field -> schema.addRequired(field.name()));
  }
}
