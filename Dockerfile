# The jar is the same for every architecture, so it is built once, on the builder's own.
FROM --platform=$BUILDPLATFORM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /build
COPY pom.xml ./
COPY deploy/berth.yaml deploy/kube-scheduler-config.yaml deploy/
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --no-transfer-progress -Dquick -Dmaven.test.skip=true \
    -Dassembly.skipAssembly=true package

FROM eclipse-temurin:17-jre-noble
LABEL org.opencontainers.image.title="Berth" \
      org.opencontainers.image.licenses="Apache-2.0"
WORKDIR /opt/berth
COPY LICENSE ./
# The libraries change least, so they get a layer of their own.
COPY --from=build /build/target/quarkus-app/lib lib
COPY --from=build /build/target/quarkus-app/quarkus quarkus
COPY --from=build /build/target/quarkus-app/app app
COPY --from=build /build/target/quarkus-app/quarkus-run.jar ./
# A number, so that the kubelet can tell that it is not root. Berth writes to /tmp alone.
USER 65532:65532
EXPOSE 8443 9000
# With its default inlining, the C2 compiler takes almost half of the cpu in the first minutes.
# Below 2 GiB the JVM would choose the serial collector, whose pauses grow with the heap.
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=70", "-XX:+UseG1GC", "-XX:FreqInlineSize=100", "-XX:MaxInlineLevel=8", "-XX:InlineSmallCode=1000", "-XX:+ExitOnOutOfMemoryError", "-jar", "/opt/berth/quarkus-run.jar"]
CMD ["serve"]
