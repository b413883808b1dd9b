# Name your image, broker and feeds, then: kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - worker.yaml
  - listen.yaml
  - scaling.yaml  # needs KEDA
images:
  - name: latticetag
    newName: registry.example.com/latticetag
    newTag: 0.1.0
# A generated name changes with the content, so an edit restarts the pods.
configMapGenerator:
  - name: latticetag-settings
    envs: [settings.env]
secretGenerator:
  - name: latticetag-feeds  # a secret, since URLs can hold passwords
    files: [feeds.txt]
