package proxy

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

const modelsPath = "/v1/models"

type model struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
}

// listModels asks a ready engine, and otherwise answers from memory or the configuration. It is never demand:
// chat front ends poll this route all day.
func (x *exchange) listModels() {
	if status, list, ok := x.engineModels(); ok {
		if status == http.StatusOK {
			x.modelList.Store(&list)
		}
		x.answer(status, list)
		return
	}
	if list := x.modelList.Load(); list != nil {
		x.answer(http.StatusOK, *list)
		return
	}
	models := make([]model, len(x.Models))
	for i, name := range x.Models {
		models[i] = model{ID: name, Object: "model", OwnedBy: "assay"}
	}
	list, _ := json.Marshal(struct { // strings always encode
		Object string  `json:"object"`
		Data   []model `json:"data"`
	}{"list", models})
	x.answer(http.StatusOK, list)
}

func (x *exchange) engineModels() (status int, list []byte, ok bool) {
	pod := x.Pool.Pick()
	if pod == nil {
		return 0, nil, false
	}
	defer pod.Done()
	ctx, cancel := context.WithTimeout(x.r.Context(), 5*time.Second)
	defer cancel()
	status, list, err := pod.Get(ctx, modelsPath, x.r.Header)
	return status, list, err == nil && (status == http.StatusOK || status == http.StatusUnauthorized) && json.Valid(list)
}
