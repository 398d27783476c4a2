package exchange

import (
	"net/http"
	"slices"
	"strings"

	"github.com/assay-project/assay/gateway/internal/api"
)

// answeredPreflight lets the pages of allowed origins read the response, and reports whether the request was a
// browser's preflight, which it has then answered. A preflight carries no key, and wakes nothing.
// With no allowed origins, it takes no part in CORS.
func (x *Exchange) answeredPreflight() bool {
	if len(x.front.Config.AllowedOrigins) == 0 {
		return false
	}
	origin, header := x.Request.Header.Get("Origin"), x.w.Header()
	allowed := origin != "" && slices.ContainsFunc(x.front.Config.AllowedOrigins, func(listed string) bool {
		return listed == "*" || strings.EqualFold(listed, origin)
	})
	header.Set("Vary", "Origin")
	if allowed {
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "Retry-After, WWW-Authenticate, X-Request-Id")
	}

	if x.Request.Method != http.MethodOptions || x.Request.Header.Get("Access-Control-Request-Method") == "" {
		return false
	}
	if !allowed {
		x.Fail(api.ForeignOrigin, "This origin is not among the allowedOrigins.")
		return true
	}
	header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	header["Access-Control-Allow-Headers"] = x.Request.Header.Values("Access-Control-Request-Headers")
	header.Set("Access-Control-Max-Age", "600")
	x.commit(http.StatusNoContent, false)
	return true
}

// overruled reports whether a header of the next hop must give way to this process's own. vLLM allows every origin.
func (x *Exchange) overruled(name string) bool {
	return len(x.front.Config.AllowedOrigins) > 0 && (name == "Vary" || strings.HasPrefix(name, "Access-Control-"))
}
