// Package scaler serves the demand to KEDA over its external-scaler protocol.
package scaler

import (
	"context"
	"crypto/tls"
	"net"
	"time"

	pb "github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"github.com/assay-project/assay/gateway/internal/demand"
)

const (
	metricName = "demand"
	// fallPeriod is how often an active stream looks whether demand has ended.
	fallPeriod = 250 * time.Millisecond
)

type service struct {
	pb.UnimplementedExternalScalerServer
	tracker  *demand.Tracker
	target   int
	stopping <-chan struct{}
}

// Config describes a scaler.
type Config struct {
	Tracker *demand.Tracker
	// Target is the demand per backend replica.
	Target int
	// TLS is nil for plain text.
	TLS *tls.Config
}

// Serve runs until ctx ends. It then ends streams with OK, since only that resets KEDA's reconnection back-off.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	options := []grpc.ServerOption{
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}),
		grpc.ConnectionTimeout(10 * time.Second),
		grpc.MaxRecvMsgSize(64 << 10),
		grpc.MaxConcurrentStreams(64),
	}
	if config.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(config.TLS)))
	}
	server := grpc.NewServer(options...)
	pb.RegisterExternalScalerServer(server, &service{tracker: config.Tracker, target: config.Target, stopping: ctx.Done()})
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	defer time.AfterFunc(2*time.Second, server.Stop).Stop()
	server.GracefulStop()
	<-served
	return nil
}

func (s *service) IsActive(context.Context, *pb.ScaledObjectRef) (*pb.IsActiveResponse, error) {
	return &pb.IsActiveResponse{Result: s.tracker.Total().Demand > 0}, nil
}

// StreamIsActive sends the present state, then each change. KEDA acts on every message, so none is repeated.
func (s *service) StreamIsActive(_ *pb.ScaledObjectRef, stream pb.ExternalScaler_StreamIsActiveServer) error {
	for first, sent := true, false; ; first = false {
		rise := s.tracker.Rise()
		if active := s.tracker.Total().Demand > 0; first || active != sent {
			if err := stream.Send(&pb.IsActiveResponse{Result: active}); err != nil {
				return err
			}
			sent = active
		}
		var recheck <-chan time.Time
		if sent {
			recheck = time.After(fallPeriod)
		}
		select {
		case <-rise:
		case <-recheck:
		case <-stream.Context().Done():
			return nil
		case <-s.stopping:
			return nil
		}
	}
}

func (s *service) GetMetricSpec(context.Context, *pb.ScaledObjectRef) (*pb.GetMetricSpecResponse, error) {
	return &pb.GetMetricSpecResponse{MetricSpecs: []*pb.MetricSpec{
		{MetricName: metricName, TargetSize: int64(s.target), TargetSizeFloat: float64(s.target)},
	}}, nil
}

func (s *service) GetMetrics(context.Context, *pb.GetMetricsRequest) (*pb.GetMetricsResponse, error) {
	value := s.tracker.Total().Demand
	return &pb.GetMetricsResponse{MetricValues: []*pb.MetricValue{
		{MetricName: metricName, MetricValue: int64(value), MetricValueFloat: float64(value)},
	}}, nil
}
