// A client-go controller that keeps one CNR per Node: the baseline for reeve's controller.
// The defaults are Katalyst's (one worker, 5 requests a second, whole Nodes cached).
// The targets are set against -workers 16 -qps -1 -trim. Adding -metadata is the best that client-go offers.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"maps"
	"os"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/workqueue"
)

const plural = "customnoderesources"

type CustomNodeResource struct {
	meta.TypeMeta   `json:",inline"`
	meta.ObjectMeta `json:"metadata"`
}

type CustomNodeResourceList struct {
	meta.TypeMeta `json:",inline"`
	meta.ListMeta `json:"metadata"`
	Items         []CustomNodeResource `json:"items"`
}

func (c *CustomNodeResource) DeepCopyObject() runtime.Object {
	return &CustomNodeResource{c.TypeMeta, *c.ObjectMeta.DeepCopy()}
}

func (l *CustomNodeResourceList) DeepCopyObject() runtime.Object { copied := *l; return &copied }

func cnrClient(config rest.Config) *rest.RESTClient {
	version := schema.GroupVersion{Group: "node.katalyst.kubewharf.io", Version: "v1alpha1"}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(version, &CustomNodeResource{}, &CustomNodeResourceList{})
	meta.AddToGroupVersion(scheme, version)
	config.GroupVersion, config.APIPath = &version, "/apis"
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(&config)
	if err != nil {
		panic(err)
	}
	return client
}

func main() {
	workers := flag.Int("workers", 1, "reconcilers")
	qps := flag.Float64("qps", 5, "requests a second; negative for no limit")
	trim := flag.Bool("trim", false, "cache names, labels and owners only")
	metadataOnly := flag.Bool("metadata", false, "list and watch metadata only")
	flag.Parse()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		panic(err)
	}
	config.QPS, config.Burst = float32(*qps), 10
	client, metadataClient := cnrClient(*config), metadata.NewForConfigOrDie(config)
	config.ContentType = runtime.ContentTypeProtobuf
	nodeClient := kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient()

	ctx := context.Background()
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]())
	enqueue := func(object any) { key, _ := cache.DeletionHandlingMetaNamespaceKeyFunc(object); queue.Add(key) }
	watch := func(from rest.Interface, resource string, kind runtime.Object) cache.Store {
		informer := cache.NewSharedInformer(cache.NewListWatchFromClient(from, resource, "", fields.Everything()), kind, 0)
		if *metadataOnly {
			informer = metadatainformer.NewFilteredMetadataInformer(
				metadataClient, from.APIVersion().WithResource(resource), "", 0, nil, nil).Informer()
		}
		if *trim {
			informer.SetTransform(func(object any) (any, error) {
				if node, ok := object.(*core.Node); ok {
					node.Status, node.Spec = core.NodeStatus{}, core.NodeSpec{}
				}
				object.(meta.Object).SetManagedFields(nil)
				object.(meta.Object).SetAnnotations(nil)
				return object, nil
			})
		}
		informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc: enqueue, DeleteFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) }})
		go informer.Run(ctx.Done())
		cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
		return informer.GetStore()
	}
	nodes, cnrs := watch(nodeClient, "nodes", &core.Node{}), watch(client, plural, &CustomNodeResource{})

	reconcile := func(name string) error {
		object, found, _ := nodes.GetByKey(name)
		if !found {
			return nil
		}
		node := object.(meta.Object)
		object, found, _ = cnrs.GetByKey(name)
		if !found {
			owner := meta.NewControllerRef(node, core.SchemeGroupVersion.WithKind("Node"))
			cnr := &CustomNodeResource{ObjectMeta: meta.ObjectMeta{
				Name: name, Labels: node.GetLabels(), OwnerReferences: []meta.OwnerReference{*owner}}}
			return client.Post().Resource(plural).Body(cnr).Do(ctx).Error()
		}
		have := object.(meta.Object).GetLabels()
		changed := maps.Clone(node.GetLabels())
		maps.DeleteFunc(changed, func(key, value string) bool { old, ok := have[key]; return ok && old == value })
		if len(changed) == 0 {
			return nil
		}
		patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"labels": changed}})
		return client.Patch(types.MergePatchType).Resource(plural).Name(name).Body(patch).Do(ctx).Error()
	}
	for range *workers {
		go func() {
			for {
				name, _ := queue.Get()
				if reconcile(name) != nil {
					queue.AddRateLimited(name)
				} else {
					queue.Forget(name)
				}
				queue.Done(name)
			}
		}()
	}
	select {}
}
