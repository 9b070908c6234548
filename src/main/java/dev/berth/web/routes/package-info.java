/** The routes under {@code /api/v1} that read the plan. */
@NullMarked
package dev.berth.web.routes;

import org.jspecify.annotations.NullMarked;
